import type { Quota, Reading } from '../counter';
import { EPSILON, resized, type Meter } from './meter';

/**
 * A level that drains: level(t) = level − rate × (t − at). The rate is stored with the level, so
 * time that passed under an earlier limit is settled at that limit's rate.
 */
abstract class Bucket implements Meter {
  /** For each slot: level, at, rate. */
  protected state = new Float64Array(0);

  abstract take(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean;

  give(slot: number, units: number, nowMs: number): void {
    const level = this.level(slot, nowMs);
    if (level > 0) this.write(slot, Math.max(0, level - units), nowMs, this.state[slot * 3 + 2]!);
  }

  spent(slot: number, nowMs: number): number {
    return Math.max(0, this.level(slot, nowMs));
  }

  clear(slot: number): void {
    this.write(slot, 0, 0, 0);
  }

  save(slot: number, nowMs: number): number[] {
    return [this.level(slot, nowMs), this.state[slot * 3 + 2]!];
  }

  load(slot: number, saved: readonly number[], savedAtMs: number): void {
    this.write(slot, saved[0]!, savedAtMs, saved[1]!);
  }

  resize(capacity: number, from?: readonly number[]): void {
    this.state = resized(this.state, 3, capacity, from);
  }

  /** Below 0 once it has drained. */
  protected level(slot: number, nowMs: number): number {
    const { state } = this;
    const i = slot * 3;
    return state[i]! - (nowMs - state[i + 1]!) * state[i + 2]!;
  }

  protected write(slot: number, level: number, nowMs: number, ratePerMs: number): void {
    const { state } = this;
    const i = slot * 3;
    state[i] = level;
    state[i + 1] = nowMs;
    state[i + 2] = ratePerMs;
  }

  /**
   * The time until `excess` has drained. A raised rate applies from here on. A lowered one waits for
   * the next admission, or a second's spending at 1,000 would lock a key out for 100 s at 10.
   */
  protected drainMs(
    slot: number,
    level: number,
    excess: number,
    quota: Quota,
    nowMs: number,
  ): number {
    const ratePerMs = Math.max(quota.ratePerMs, this.state[slot * 3 + 2]!);
    this.write(slot, level, nowMs, ratePerMs);
    return excess / ratePerMs;
  }
}

/** Admits while level + cost ≤ burst, which bounds any span T at burst + rate × T. */
export class TokenBucket extends Bucket {
  take(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const drained = this.level(slot, nowMs);
    const level = drained > 0 ? drained : 0;
    const left = quota.capacity - level - cost;
    if (left < -EPSILON) return this.refuse(slot, level, -left, quota, nowMs, out);
    this.write(slot, level + cost, nowMs, quota.ratePerMs);
    const remaining = Math.floor(left + EPSILON);
    out.remaining = remaining;
    out.waitMs = level + cost > 0 ? (remaining + 1 - left) * quota.intervalMs : 0;
    return true;
  }

  private refuse(
    slot: number,
    level: number,
    excess: number,
    quota: Quota,
    nowMs: number,
    out: Reading,
  ): false {
    out.remaining = Math.max(0, Math.floor(quota.capacity - level + EPSILON));
    out.waitMs = this.drainMs(slot, level, excess, quota, nowMs);
    return false;
  }
}

/** Lateness that a paced caller may make up, because timers cannot keep a finer pace. */
export const PACING_SLACK_MS = 10;

/**
 * Admits once the level has drained to 0, so admissions are 1 / rate apart. A caller that comes late
 * by less than one interval (or the slack) keeps the schedule, and so the full rate; after a longer
 * gap the schedule starts anew, so idleness never saves up a burst.
 */
export class LeakyBucket extends Bucket {
  take(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    let level = this.level(slot, nowMs);
    if (level > EPSILON) {
      out.remaining = 0;
      out.waitMs = this.drainMs(slot, level, level, quota, nowMs);
      return false;
    }
    if (-level >= Math.max(1, PACING_SLACK_MS * quota.ratePerMs) - EPSILON) level = 0;
    level += cost;
    this.write(slot, level, nowMs, quota.ratePerMs);
    out.remaining = Math.max(0, Math.floor(1 - level + EPSILON));
    out.waitMs = Math.max(0, level) / quota.ratePerMs;
    return true;
  }
}
