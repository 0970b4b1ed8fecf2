import type { Counter, Quota, Reading, SharedCounterSpec } from '@spillway/engine';
import { Sweeper } from '../sweeper';
import type { Fleet } from './fleet';
import { SlotKey } from './slot-key';

const REVIEW_INTERVAL_MS = 100;

/** One fleet-wide concurrency rule on one instance. A key lives about as long as its calls. */
export class LeasedSlots implements Counter {
  private readonly keys = new Map<string, SlotKey>();
  private readonly sweeper: Sweeper;

  constructor(
    private readonly spec: SharedCounterSpec,
    private readonly fleet: Fleet,
  ) {
    this.sweeper = new Sweeper(fleet.clock, REVIEW_INTERVAL_MS, (nowMs) => {
      this.keys.forEach((state, key) => state.review(nowMs) || this.keys.delete(key));
      return this.keys.size > 0;
    });
    fleet.counters.add(this);
  }

  get size(): number {
    return this.keys.size;
  }

  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    let state = this.keys.get(key);
    if (!state) {
      state = new SlotKey(this.spec.publicKey(key), quota.limit, this.spec, this.fleet);
      this.keys.set(key, state);
      this.sweeper.start();
    }
    return state.take(quota.limit, cost, nowMs, out);
  }

  give(key: string, _quota: Quota, cost: number): void {
    this.keys.get(key)?.give(cost);
  }

  close(): void {
    this.sweeper.stop();
    this.keys.forEach((state) => state.close());
    this.keys.clear();
    this.fleet.counters.delete(this);
  }
}
