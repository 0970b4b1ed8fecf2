import type { Counter, Quota, Reading, SharedCounterSpec } from '@spillway/engine';
import type { Fleet } from './fleet';
import { LeasedRate } from './leased-rate';
import { LocalRate } from './local-rate';

/**
 * A fleet-wide leaky bucket. A lease could be spent in one burst, so each call first passes a local
 * leaky bucket: no instance goes faster than the whole fleet may.
 */
export class PacedRate implements Counter {
  private readonly leased: LeasedRate;
  private readonly pace: LocalRate;

  constructor(
    private readonly spec: SharedCounterSpec,
    private readonly fleet: Fleet,
  ) {
    this.leased = new LeasedRate(spec, 'leaky-bucket', fleet);
    this.pace = new LocalRate('leaky-bucket', fleet);
    fleet.counters.add(this);
  }

  get size(): number {
    return this.leased.size;
  }

  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    // A pace too slow to lease ahead for is kept by the store alone, where a reset can reach it.
    if (!this.paces(quota)) return this.leased.take(key, quota, cost, nowMs, out);
    if (!this.pace.take(key, quota, cost, nowMs, out)) return false;
    const admitted = this.leased.take(key, quota, cost, nowMs, out);
    return typeof admitted === 'boolean'
      ? this.decided(admitted, key, quota, cost, nowMs, out)
      : this.later(admitted, key, quota, cost, out);
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void {
    if (this.paces(quota)) this.pace.give(key, quota, cost, nowMs, nowMs);
    this.leased.give(key, quota, cost, nowMs, receipt);
  }

  close(): void {
    this.leased.close();
    this.pace.close();
    this.fleet.counters.delete(this);
  }

  private paces(quota: Quota): boolean {
    return !this.spec.exact && !this.fleet.link.down && quota.ratePerMs * 250 >= 1;
  }

  private async later(
    admitted: Promise<boolean>,
    key: string,
    quota: Quota,
    cost: number,
    out: Reading,
  ): Promise<boolean> {
    return this.decided(await admitted, key, quota, cost, this.fleet.clock.now(), out);
  }

  private decided(
    admitted: boolean,
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean {
    if (!admitted) this.pace.give(key, quota, cost, nowMs, nowMs);
    out.remaining = 0;
    return admitted;
  }
}
