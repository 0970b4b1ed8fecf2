import { Leases, type CounterStore } from '@spillway/quota';
import type { Settings } from './options';

export function leasesOn(store: CounterStore, settings: Settings): Leases {
  const leases = new Leases(store, {
    maxKeys: settings.maxKeys,
    deadlineMs: settings.storeDeadlineMs,
  });
  leases.setInstances(settings.instances ?? 1);
  return leases;
}
