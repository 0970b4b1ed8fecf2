import type { Algorithm, CounterAnswer, CounterRequest } from '@spillway/contracts';
import { EPSILON, Quota, RateCounter, Reading, type Clock, type KeyBudget } from '@spillway/engine';
import { isBucket, type RequestOf } from '../store';

/** Puts a booking just after its turn, where rounding cannot make it early. */
const NUDGE = 1 + 4 * Number.EPSILON;

/** A store's operations on one rate rule, in terms of the engine's own counter. */
export class StoredRate {
  readonly counter: RateCounter;
  private readonly out = new Reading();

  constructor(
    readonly algorithm: Algorithm,
    readonly perMs: number,
    clock: Clock,
    budget: KeyBudget,
  ) {
    this.counter = new RateCounter(algorithm, perMs, clock, budget);
  }

  run(request: CounterRequest, nowMs: number): CounterAnswer {
    const { counter, out } = this;
    const { op, key, algorithm } = request;
    const quota = new Quota(request.limit, request.perMs, request.capacity);
    let granted = 0;
    out.remaining = out.waitMs = 0;
    if (op === 'take' && quota.capacity > 0 && request.need <= quota.capacity) {
      granted =
        algorithm === 'leaky-bucket'
          ? this.book(request, quota, nowMs)
          : this.take(request, quota, nowMs);
    } else if (op === 'give') counter.give(key, quota, request.units, nowMs, request.atMs);
    else if (op === 'reset') counter.reset(key);
    else if (op === 'peek') {
      granted = counter.spent(key, nowMs);
      if (granted > 0 && !isBucket(algorithm)) {
        counter.take(key, new Quota(granted, request.perMs), 0, nowMs, out);
      }
    }
    return { granted, remaining: out.remaining, waitMs: out.waitMs, atMs: nowMs };
  }

  /** Returns the keys that are left. */
  sweep(nowMs: number): number {
    this.counter.sweep(nowMs);
    return this.counter.size;
  }

  close(): void {
    this.counter.close();
  }

  private take({ key, need, want }: RequestOf<'take'>, quota: Quota, nowMs: number): number {
    const { counter, out } = this;
    if (want > need && counter.take(key, quota, want, nowMs, out)) return want;
    const units = Math.max(need, out.remaining);
    return counter.take(key, quota, units, nowMs, out) ? units : 0;
  }

  /** Grants the turns of a leaky bucket that begin within `aheadMs`. */
  private book(request: RequestOf<'take'>, quota: Quota, nowMs: number): number {
    const { counter, out } = this;
    const { key, need, want, aheadMs } = request;
    const free = counter.take(key, quota, 0, nowMs, out);
    const startsInMs = free ? 0 : out.waitMs;
    if (startsInMs > aheadMs) return 0;
    const later = Math.floor((aheadMs - startsInMs) * quota.ratePerMs + EPSILON);
    const units = Math.max(need, Math.min(want, Math.max(1, out.remaining) + later));
    const turnMs = free ? nowMs : (nowMs + startsInMs) * NUDGE;
    if (!counter.take(key, quota, units, turnMs, out)) return 0;
    out.waitMs += startsInMs;
    if (!free) out.remaining = 0;
    return units;
  }
}
