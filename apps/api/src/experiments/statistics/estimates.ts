/**
 * One group's figures, each with its interval.
 *
 * A quantile's interval holds every latency x for which the interval of "the share of calls at or
 * below x" contains the quantile. Cohorts count latency only in wide bands, so that share is taken to
 * be worth the lesser of what it is worth at the two edges of x's band.
 */
import {
  bucketValueMs,
  COHORT_ERRORS,
  COHORT_FIRST_BAND,
  COHORT_REFUSED,
  cohortSlotOf,
  COMPARISON_NEEDS,
  histogramCount,
  packHistogram,
  type MeasureName,
} from '@spillway/contracts';
import { reach, shareInterval, sum, worth, type Interval } from './intervals';
import { SLOTS_OF, type Base, type Side } from './tally';

/** A cohort with this much of a group could move a quantile unseen, within one band. */
const DOMINANT_SHARE = 0.15;

interface Basis {
  wholes: number[];
  /** What the weighted counts are worth if all are independent (Kish). */
  observations: number;
  /** Undefined while there is too little for an interval. */
  z: number | undefined;
}

function basisOf(side: Side, base: Base, alpha: number): Basis {
  const wholes = wholesOf(side, base);
  const observations = sum(wholes) ** 2 / side.squares[base];
  const cohorts = occupied(wholes);
  const isEnough =
    cohorts >= COMPARISON_NEEDS.cohorts && side.counts[base] >= COMPARISON_NEEDS.requests;
  return { wholes, observations, z: isEnough ? reach(observations, cohorts, alpha) : undefined };
}

function wholesOf(side: Side, base: Base): number[] {
  const [first, end] = SLOTS_OF[base];
  return side.byCohort(first, end);
}

const occupied = (wholes: readonly number[]): number => wholes.filter((whole) => whole > 0).length;

export const cohortsSeen = (side: Side): number => occupied(wholesOf(side, 'requests'));

const unbounded = (value: number): Interval => ({ value, low: -Infinity, high: Infinity });

function shareOf(parts: number[], { wholes, observations, z }: Basis): Interval | undefined {
  if (sum(wholes) === 0) return undefined;
  const value = Math.min(1, sum(parts) / sum(wholes));
  return z ? shareInterval(value, worth(parts, wholes, observations), z) : unbounded(value);
}

/** The first or the last bucket of the band that `bucket` is in. */
function bandEdge(bucket: number, step: 1 | -1): number {
  let edge = bucket;
  while (edge + step >= 0 && cohortSlotOf(edge + step) === cohortSlotOf(bucket)) edge += step;
  return edge;
}

function quantilesOf(side: Side, basis: Basis, quantiles: number[]): (Interval | undefined)[] {
  const { wholes, observations, z } = basis;
  const packed = packHistogram(side.latency);
  const total = histogramCount(packed);
  const worthBelow: number[] = [];
  const worthAt = (slot: number): number =>
    (worthBelow[slot] ??= worth(side.byCohort(COHORT_FIRST_BAND, slot), wholes, observations));
  const steps: (Interval & { bucket: number })[] = [];
  for (let i = 0, below = 0; i < packed.length; i += 2) {
    const bucket = packed[i]!;
    const slot = cohortSlotOf(bucket);
    below += packed[i + 1]!;
    const share = Math.min(1, below / total);
    const { value, low, high } = z
      ? shareInterval(share, Math.min(worthAt(slot), worthAt(slot + 1)), z)
      : unbounded(share);
    steps.push({ bucket, value, low, high });
  }
  const isDominated = Math.max(...wholes) > DOMINANT_SHARE * sum(wholes);
  const endMs = (index: number, step: 1 | -1): number => {
    const bucket = steps[index]?.bucket;
    if (bucket === undefined) return Infinity;
    return bucketValueMs(isDominated ? bandEdge(bucket, step) : bucket);
  };
  return quantiles.map((quantile) => {
    const at = steps.find(({ value }) => value >= quantile - 1e-9);
    if (!at) return undefined;
    const value = bucketValueMs(at.bucket);
    if (!z) return unbounded(value);
    const first = steps.findIndex(({ high }) => high >= quantile - 1e-9);
    const last = steps.findLastIndex(({ low }) => low < quantile) + 1;
    return { value, low: endMs(first, -1), high: endMs(last, 1) };
  });
}

/** A figure is undefined with nothing to count, and unbounded with too little. */
export function estimate(side: Side, alpha: number): Record<MeasureName, Interval | undefined> {
  const calls = basisOf(side, 'calls', alpha);
  const [p50, p99] = quantilesOf(side, calls, [0.5, 0.99]);
  return {
    errors: shareOf(side.byCohort(COHORT_ERRORS), calls),
    refusals: shareOf(side.byCohort(COHORT_REFUSED), basisOf(side, 'requests', alpha)),
    p50,
    p99,
  };
}

const SHARES = {
  errors: [COHORT_ERRORS, 'calls'],
  refusals: [COHORT_REFUSED, 'requests'],
} as const;

/** A share among all cohorts but the one that raises it most. */
export function trimmedShare(
  side: Side,
  name: keyof typeof SHARES,
  alpha: number,
): Interval | undefined {
  const [slot, base] = SHARES[name];
  const [parts, basis] = [side.byCohort(slot), basisOf(side, base, alpha)];
  const share = sum(parts) / sum(basis.wholes);
  const excesses = parts.map((part, i) => part - share * basis.wholes[i]!);
  const worst = excesses.indexOf(Math.max(...excesses));
  const wholes = basis.wholes.with(worst, 0);
  const observations = (basis.observations * sum(wholes)) / sum(basis.wholes);
  return shareOf(parts.with(worst, 0), { ...basis, wholes, observations });
}
