import type { Quota, Reading } from '../counter';

/** Sums of fractions are compared with this much room, so that rounding never costs a unit. */
export const EPSILON = 1e-7;

/**
 * One rate algorithm, holding the state of many keys in numbered slots. A slot that was never used,
 * or was cleared, has spent nothing. State is kept as units spent, never as units left, so that it
 * means the same under a new limit.
 */
export interface Meter {
  /** Debits `cost`, or refuses and spends nothing. Fills `out.remaining` and `out.waitMs`. */
  take(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean;
  /** Undoes up to `units` of a debit made at `takenAtMs`, unless its window has passed. */
  give(slot: number, units: number, nowMs: number, takenAtMs: number): void;
  /** The units that still count against the slot. At 0 the slot can be forgotten. */
  spent(slot: number, nowMs: number): number;
  clear(slot: number): void;
  /** The slot's state, with its times measured from `nowMs`. */
  save(slot: number, nowMs: number): number[];
  /** Puts back what `save` gave. `savedAtMs` is the moment of that call, on this meter's clock. */
  load(slot: number, saved: readonly number[], savedAtMs: number): void;
  /** Keeps the slots in `from`, renumbered from 0 in that order, with room for `capacity`. */
  resize(capacity: number, from?: readonly number[]): void;
}

/** `Meter.resize` for state of `width` numbers a slot. */
export function resized(
  state: Float64Array,
  width: number,
  capacity: number,
  from?: readonly number[],
): Float64Array<ArrayBuffer> {
  const next = new Float64Array(capacity * width);
  if (!from) next.set(state);
  from?.forEach((slot, index) => {
    for (let i = 0; i < width; i++) next[index * width + i] = state[slot * width + i]!;
  });
  return next;
}
