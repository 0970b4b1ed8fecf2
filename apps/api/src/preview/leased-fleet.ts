import type { Clock, Counter, SharedCounters } from '@spillway/engine';
import { Leases, MemoryStore } from '@spillway/quota';
import { entryOf } from '../metrics/series/groups';

/** One counter as a fleet meets it: instances that lease from a store of the replay's own. */
export function leasedFleet(clock: Clock, instances: number): SharedCounters {
  const store = new MemoryStore({ clock });
  return {
    counter(spec) {
      const counters = new Map<string, Counter>();
      const on = (name: string): Counter =>
        entryOf(counters, name.slice(0, name.indexOf(' ')), () => {
          const leases = new Leases(store, { clock, random: () => 0.5, defer: queueMicrotask });
          leases.setInstances(instances);
          return leases.counter(spec);
        });
      const keyIn = (name: string): string => name.slice(name.indexOf(' ') + 1);
      return {
        size: 1,
        take: (name, ...rest) => on(name).take(keyIn(name), ...rest),
        give: (name, ...rest) => on(name).give(keyIn(name), ...rest),
        close: () => counters.forEach((counter) => counter.close()),
      };
    },
  };
}
