import { SLOT_LEASE_MS, type CounterAnswer, type CounterRequest } from '@spillway/contracts';
import { EPSILON } from '@spillway/engine';

type Holders = Map<number, { units: number; untilMs: number }>;

/** Past this many keys with slots held, a new key gets no answer. */
const MAX_KEYS = 100_000;

/** A store's operations on one concurrency rule: what each instance holds, and until when. */
export class StoredSlots {
  private readonly keys = new Map<string, Holders>();

  run(request: CounterRequest, nowMs: number): CounterAnswer | null {
    const { op, key } = request;
    if (op === 'reset') this.keys.delete(key);
    const holders: Holders = this.keys.get(key) ?? new Map();
    const total = liveUnits(holders, nowMs);
    if (op !== 'hold') return { granted: total, remaining: 0, waitMs: 0, atMs: nowMs };
    if (this.keys.size >= MAX_KEYS && !this.keys.has(key)) return null;

    const { holder, least, most, need, want, limit } = request;
    const before = holders.get(holder)?.units ?? 0;
    const kept = Math.max(least, Math.min(before, most));
    const room = limit - (total - before) - kept;
    const fitting = Math.max(need, want <= room + EPSILON ? want : Math.floor(room + EPSILON));
    const granted = fitting <= room + EPSILON ? fitting : 0;
    const units = kept + granted;
    if (units > EPSILON) holders.set(holder, { units, untilMs: nowMs + SLOT_LEASE_MS });
    else holders.delete(holder);
    if (holders.size > 0) this.keys.set(key, holders);
    else this.keys.delete(key);
    const remaining = Math.max(0, Math.floor(room - granted + EPSILON));
    return { granted, remaining, waitMs: 0, atMs: nowMs };
  }

  /** Returns the keys that are left. */
  sweep(nowMs: number): number {
    this.keys.forEach((holders, key) => {
      if (liveUnits(holders, nowMs) === 0) this.keys.delete(key);
    });
    return this.keys.size;
  }

  close(): void {
    this.keys.clear();
  }
}

/** Drops the leases that have ended, and sums the rest. */
function liveUnits(holders: Holders, nowMs: number): number {
  let total = 0;
  holders.forEach(({ units, untilMs }, holder) => {
    if (untilMs > nowMs) total += units;
    else holders.delete(holder);
  });
  return total;
}
