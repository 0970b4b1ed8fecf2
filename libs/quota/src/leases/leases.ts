import { randomInt } from 'node:crypto';
import { LIMITS } from '@spillway/contracts';
import { KeyBudget, systemClock } from '@spillway/engine';
import type { Clock, Counter, SharedCounters, SharedCounterSpec } from '@spillway/engine';
import type { CounterStore } from '../store';
import type { Fleet } from './fleet';
import { LeasedRate } from './leased-rate';
import { LeasedSlots } from './leased-slots';
import { PacedRate } from './paced-rate';
import { StoreLink } from './store-link';

export interface LeasesOptions {
  clock?: Clock;
  /** How long a call waits for the store before `onStoreFailure` decides. 50 unless given. */
  deadlineMs?: number;
  /** The cap on keys that are counted locally, as they are in an outage. */
  maxKeys?: number;
  /** For simulations: the source of jitter, and the end of the event-loop turn. */
  random?: () => number;
  defer?: (callback: () => void) => void;
}

/** Fleet-wide counters for one instance's engine, over any store. */
export class Leases implements SharedCounters {
  private readonly fleet: Fleet;

  constructor(store: CounterStore, options: LeasesOptions = {}) {
    const { clock = systemClock, deadlineMs = 50, random = Math.random } = options;
    this.fleet = {
      link: new StoreLink(store, clock, deadlineMs, options.defer ?? setImmediate),
      clock,
      budget: new KeyBudget(options.maxKeys ?? LIMITS.keys),
      counters: new Set(),
      holder: randomInt(2 ** 48 - 1),
      random,
      instances: 1,
      trackedKeys: 0,
      decidedWithoutStore: 0,
    };
  }

  /** True from the third missed deadline in a row until the store answers a probe. */
  get storeDown(): boolean {
    return this.fleet.link.down;
  }

  /** Counts from the first miss, so it also shows an outage too short for `storeDown`. */
  get decidedWithoutStore(): number {
    return this.fleet.decidedWithoutStore;
  }

  counter(spec: SharedCounterSpec): Counter {
    const { algorithm } = spec;
    if (algorithm === 'concurrency') return new LeasedSlots(spec, this.fleet);
    if (algorithm === 'leaky-bucket') return new PacedRate(spec, this.fleet);
    return new LeasedRate(spec, algorithm, this.fleet);
  }

  setInstances(instances: number): void {
    if (instances >= 1) this.fleet.instances = instances;
  }

  /** Tries the store now, if it is thought to be down. */
  probe(): void {
    this.fleet.link.probe();
  }

  /** Returns every lease and slot, and resolves when the store has them or has missed its deadline. */
  close(): Promise<void> {
    this.fleet.counters.forEach((counter) => counter.close());
    return this.fleet.link.close();
  }
}
