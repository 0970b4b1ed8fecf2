import type { Clock, Counter, SharedCounters } from '@spillway/engine';
import { Leases, MemoryStore } from '@spillway/quota';
import { entryOf } from '../metrics/series/groups';

/** One counter as a fleet meets it: each key is an instance, which leases from a store of the replay's own. */
export function leasedFleet(clock: Clock, instances: number): SharedCounters {
  const store = new MemoryStore({ clock });
  return {
    counter(spec) {
      const counters = new Map<string, Counter>();
      const on = (instance: string): Counter =>
        entryOf(counters, instance, () => {
          const leases = new Leases(store, { clock, random: () => 0.5, defer: queueMicrotask });
          leases.setInstances(instances);
          return leases.counter(spec);
        });
      return {
        size: 1,
        take: (instance, ...rest) => on(instance).take('', ...rest),
        give: (instance, ...rest) => on(instance).give('', ...rest),
        close: () => counters.forEach((counter) => counter.close()),
      };
    },
  };
}
