import type { Algorithm } from '@spillway/contracts';
import { RateCounter, type Quota, type Reading } from '@spillway/engine';
import { Sweeper } from '../sweeper';
import type { Fleet } from './fleet';

/** An engine counter that is made on first use and sweeps its own idle keys. */
export class LocalRate {
  private counter: RateCounter | undefined;
  private readonly sweeper: Sweeper;

  constructor(
    private readonly algorithm: Algorithm,
    private readonly fleet: Fleet,
  ) {
    this.sweeper = new Sweeper(fleet.clock, 1_000, (nowMs) => {
      this.counter?.sweep(nowMs);
      return this.size > 0;
    });
  }

  get size(): number {
    return this.counter?.size ?? 0;
  }

  take(key: string, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const { clock, budget } = this.fleet;
    this.counter ??= new RateCounter(this.algorithm, quota.perMs, clock, budget);
    this.sweeper.start();
    return this.counter.take(key, quota, cost, nowMs, out);
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, takenAtMs: number): void {
    this.counter?.give(key, quota, cost, nowMs, takenAtMs);
  }

  close(): void {
    this.sweeper.stop();
    this.counter?.close();
    this.counter = undefined;
  }
}
