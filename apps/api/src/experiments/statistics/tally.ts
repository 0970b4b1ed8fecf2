/**
 * What a comparison remembers: sums whose size does not grow with time.
 *
 * Time is cut into short strata, and the groups are compared only within each. In a stratum where the
 * treatment had t requests and the control c, a treatment request weighs c / (t + c) and a control
 * request t / (t + c) (Mantel-Haenszel). Both groups then give the stratum the same weight, tc / (t + c),
 * so a bad hour counts alike for both, whatever the share was in it. A stratum that lacks either group
 * weighs nothing.
 */
import {
  addHistogram,
  COHORT_FIRST_BAND,
  COHORT_REQUESTS,
  COHORT_SLOTS,
  COHORTS,
  HISTOGRAM_BUCKETS,
  packHistogram,
  type PackedHistogram,
} from '@spillway/contracts';

/** One group over one stratum. */
export interface Sample {
  cohorts: PackedHistogram;
  latency: PackedHistogram;
}

/** Requests were decided. Calls were admitted and have ended. */
export type Base = 'requests' | 'calls';

export interface Pair<T> {
  control: T;
  treatment: T;
}

export type StoredSide = Sample & Pick<Side, 'counts' | 'squares'>;

/** The first slot of each, and the one after its last. */
export const SLOTS_OF = {
  requests: [COHORT_REQUESTS, COHORT_REQUESTS + 1],
  calls: [COHORT_FIRST_BAND, COHORT_SLOTS],
} as const;

export function countOf({ cohorts }: Sample, base: Base): number {
  const [first, end] = SLOTS_OF[base];
  const slots = COHORT_SLOTS;
  let count = 0;
  for (let i = 0; i < cohorts.length; i += 2) {
    const slot = cohorts[i]! % slots;
    if (slot >= first && slot < end) count += cohorts[i + 1]!;
  }
  return count;
}

/** One group's sums. */
export class Side {
  /** Both weighted. */
  readonly cohorts = new Float64Array(COHORTS * COHORT_SLOTS);
  readonly latency = new Float64Array(HISTOGRAM_BUCKETS);
  readonly counts: Record<Base, number>;
  /** Sums of squared weights. */
  readonly squares: Record<Base, number>;

  constructor(stored?: StoredSide) {
    addHistogram(this.cohorts, stored?.cohorts ?? []);
    addHistogram(this.latency, stored?.latency ?? []);
    this.counts = { requests: 0, calls: 0, ...stored?.counts };
    this.squares = { requests: 0, calls: 0, ...stored?.squares };
  }

  add(sample: Sample, weight: number): void {
    for (const part of ['cohorts', 'latency'] as const) {
      const [packed, sums] = [sample[part], this[part]];
      for (let i = 0; i < packed.length; i += 2) sums[packed[i]!]! += weight * packed[i + 1]!;
    }
    for (const base of ['requests', 'calls'] as const) {
      const count = countOf(sample, base);
      this.counts[base] += count;
      this.squares[base] += weight ** 2 * count;
    }
  }

  /** For each cohort, the sum of the slots from `first` up to but not including `end`. */
  byCohort(first: number, end = first + 1): number[] {
    const sums: number[] = [];
    for (let start = 0, slots = COHORT_SLOTS; start < this.cohorts.length; start += slots) {
      let sum = 0;
      for (let slot = first; slot < end; slot++) sum += this.cohorts[start + slot]!;
      sums.push(sum);
    }
    return sums;
  }

  toJSON(): StoredSide {
    const { counts, squares } = this;
    const [cohorts, latency] = [packHistogram(this.cohorts), packHistogram(this.latency)];
    return { cohorts, latency, counts, squares };
  }
}

export type Tally = Pair<Side>;

export function newTally(stored?: Pair<StoredSide>): Tally {
  return { control: new Side(stored?.control), treatment: new Side(stored?.treatment) };
}

export function addStratum(tally: Tally, { control, treatment }: Pair<Sample>): void {
  const [c, t] = [countOf(control, 'requests'), countOf(treatment, 'requests')];
  if (c === 0 || t === 0) return;
  tally.control.add(control, t / (t + c));
  tally.treatment.add(treatment, c / (t + c));
}
