import type { Clock, Counter, KeyBudget, Reading } from '@spillway/engine';
import type { StoreLink } from './store-link';

/** What the counters of one instance have in common. */
export interface Fleet {
  readonly link: StoreLink;
  readonly clock: Clock;
  /** Caps the keys of the local counters that pace leases and hold shares. */
  readonly budget: KeyBudget;
  readonly counters: Set<Counter>;
  /** This instance, as a holder of concurrency slots. */
  readonly holder: number;
  readonly random: () => number;
  /** The last known size of the fleet. */
  instances: number;
  /** Rate keys whose demand, lease or refusal is remembered. */
  trackedKeys: number;
  /** Decisions so far that `onStoreFailure` made. */
  decidedWithoutStore: number;
}

/** A call that waits for the store. */
export interface Waiter {
  readonly cost: number;
  readonly out: Reading;
  readonly sinceMs: number;
  readonly resolve: (admitted: boolean | Promise<boolean>) => void;
}

/** The calls that share one request to the store. */
export class Waiting {
  readonly waiters: Waiter[] = [];
  /** The sum of their costs, and the least that would serve any of them. */
  claimed = 0;
  need = 0;

  join(cost: number, nowMs: number, out: Reading): Promise<boolean> {
    this.claimed += cost;
    if (this.need === 0 || (cost > 0 && cost < this.need)) this.need = cost;
    return new Promise((resolve) => this.waiters.push({ cost, out, sinceMs: nowMs, resolve }));
  }
}

/** One instance's part of an amount while the store is away. */
export function shareOf(amount: number, fleet: Fleet): number {
  return Math.ceil(amount / fleet.instances);
}
