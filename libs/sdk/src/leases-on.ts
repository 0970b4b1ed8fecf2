import { Leases, type CounterStore } from '@spillway/quota';
import { Log, messageOf } from './logger';
import type { Settings } from './options';

/** Leases take any error for an outage, so this is all that tells a store's author of a fault. */
function withErrorsLogged(store: CounterStore, log: Log): CounterStore {
  let failing = false;
  return {
    batchSize: store.batchSize,
    async exchange(requests) {
      try {
        const replies = await store.exchange(requests);
        if (failing) log.recovered('store', 'the counter store answers again');
        failing = false;
        return replies;
      } catch (error) {
        if (!failing) log.trouble('store', `the counter store failed: ${messageOf(error)}`);
        failing = true;
        throw error;
      }
    },
  };
}

export function leasesOn(store: CounterStore, settings: Settings): Leases {
  const own = store === settings.store;
  const leases = new Leases(own ? withErrorsLogged(store, new Log(settings.logger)) : store, {
    maxKeys: settings.maxKeys,
    deadlineMs: settings.storeDeadlineMs,
  });
  leases.setInstances(settings.instances ?? 1);
  return leases;
}
