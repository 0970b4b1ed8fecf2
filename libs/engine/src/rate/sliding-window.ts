import type { Quota, Reading } from '../counter';
import { EPSILON, type Meter } from './meter';

export const SLIDING_CELLS = 32;

/**
 * A log of admissions, in which those of one cell (1/32 of the window) share an entry that expires a
 * whole window after the last of them. No unit is freed early, so any span of `per` holds at most
 * `limit`. None is freed more than a cell late, so steady overload gets 32/33 of the limit or more.
 * A key takes at most 33 entries.
 */
export class SlidingWindow implements Meter {
  /** For each slot: the total, then time and count of each entry, oldest first. */
  private logs: (number[] | undefined)[] = [];
  private readonly cellMs: number;

  constructor(private readonly perMs: number) {
    this.cellMs = perMs / SLIDING_CELLS;
  }

  take(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const before = this.spent(slot, nowMs);
    const admitted = before + cost <= quota.limit + EPSILON;
    if (admitted && cost > 0) this.record(slot, cost, nowMs);
    out.remaining = Math.max(0, Math.floor(quota.limit - before - (admitted ? cost : 0) + EPSILON));
    out.waitMs = this.freedInMs(slot, admitted ? 0 : before + cost - quota.limit, nowMs);
    return admitted;
  }

  give(slot: number, units: number, _nowMs: number, takenAtMs: number): void {
    const log = this.logs[slot] ?? [];
    for (let i = log.length - 2; i > 0; i -= 2) {
      if (!this.sameCell(log[i]!, takenAtMs)) continue;
      const given = Math.min(units, log[i + 1]!);
      log[0]! -= given;
      log[i + 1]! -= given;
      if (log[i + 1]! <= EPSILON) log.splice(i, 2);
      return;
    }
  }

  spent(slot: number, nowMs: number): number {
    const log = this.logs[slot];
    if (!log) return 0;
    let next = 1;
    for (; next < log.length && log[next]! + this.perMs <= nowMs; next += 2)
      log[0]! -= log[next + 1]!;
    if (next > 1) log.splice(1, next - 1);
    if (log.length === 1) log[0] = 0;
    return log[0]!;
  }

  clear(slot: number): void {
    this.logs[slot] = undefined;
  }

  save(slot: number, nowMs: number): number[] {
    return shifted(this.logs[slot] ?? [0], -nowMs);
  }

  load(slot: number, saved: readonly number[], savedAtMs: number): void {
    this.logs[slot] = shifted(saved, savedAtMs);
  }

  resize(capacity: number, from?: readonly number[]): void {
    if (from) this.logs = from.map((slot) => this.logs[slot]);
    this.logs.length = capacity;
  }

  private record(slot: number, cost: number, nowMs: number): void {
    const log = this.logs[slot];
    if (!log) {
      this.logs[slot] = [cost, nowMs, cost];
      return;
    }
    const last = log.length - 2;
    log[0]! += cost;
    if (last > 0 && this.sameCell(log[last]!, nowMs)) {
      log[last] = nowMs;
      log[last + 1]! += cost;
    } else log.push(nowMs, cost);
  }

  /** The time until `units` have expired; for 0, until the oldest entry has. */
  private freedInMs(slot: number, units: number, nowMs: number): number {
    const log = this.logs[slot];
    for (let i = 1, freed = 0; log && i < log.length; i += 2) {
      freed += log[i + 1]!;
      if (freed >= units - EPSILON) return log[i]! + this.perMs - nowMs;
    }
    return 0;
  }

  private sameCell(aMs: number, bMs: number): boolean {
    return Math.floor(aMs / this.cellMs) === Math.floor(bMs / this.cellMs);
  }
}

function shifted(log: readonly number[], byMs: number): number[] {
  return log.map((value, i) => (i % 2 === 1 ? value + byMs : value));
}
