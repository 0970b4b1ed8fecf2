import type { Quota, Reading } from '../counter';
import { EPSILON, resized, type Meter } from './meter';

/** Counts in windows aligned to the epoch. It is the only algorithm that reads the wall clock. */
export class FixedWindow implements Meter {
  /** For each slot: the count, and the number of the window that it belongs to. */
  private state = new Float64Array(0);

  constructor(
    private readonly perMs: number,
    private readonly wallMs: () => number,
  ) {}

  take(slot: number, quota: Quota, cost: number, _nowMs: number, out: Reading): boolean {
    const wallMs = this.wallMs();
    const window = Math.floor(wallMs / this.perMs);
    const before = this.count(slot, window);
    const admitted = before + cost <= quota.limit + EPSILON;
    const count = admitted ? before + cost : before;
    this.state[slot * 2] = count;
    this.state[slot * 2 + 1] = window;
    out.remaining = Math.max(0, Math.floor(quota.limit - count + EPSILON));
    out.waitMs = (window + 1) * this.perMs - wallMs;
    return admitted;
  }

  give(slot: number, units: number, nowMs: number, takenAtMs: number): void {
    const window = Math.floor((this.wallMs() - (nowMs - takenAtMs)) / this.perMs);
    const count = this.count(slot, window);
    if (count > 0) this.state[slot * 2] = Math.max(0, count - units);
  }

  spent(slot: number): number {
    return this.count(slot, Math.floor(this.wallMs() / this.perMs));
  }

  clear(slot: number): void {
    this.state[slot * 2] = 0;
  }

  save(slot: number): number[] {
    return [this.state[slot * 2]!, this.state[slot * 2 + 1]!];
  }

  load(slot: number, saved: readonly number[]): void {
    this.state.set(saved, slot * 2);
  }

  resize(capacity: number, from?: readonly number[]): void {
    this.state = resized(this.state, 2, capacity, from);
  }

  private count(slot: number, window: number): number {
    return this.state[slot * 2 + 1] === window ? this.state[slot * 2]! : 0;
  }
}
