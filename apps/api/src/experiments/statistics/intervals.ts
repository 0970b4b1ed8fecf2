/**
 * Intervals that may be looked at every second, for counts that come in clusters.
 *
 * Width. A fixed 95% interval, checked continuously, is sooner or later wrong. These are confidence
 * sequences, by Robbins's normal mixture: after n observations they reach
 *
 *   z² = (1 + m / n) × (ln(1 + n / m) + 2 ln(1 / α))
 *
 * standard errors to each side, and hold at all times at once with probability 1 − α, as far as the
 * normal approximation does. m only sets where they are tightest. The standard error is itself
 * estimated, from k cohorts, so z² is widened to (k − 1) × (exp(z² / (k − 1)) − 1), as Student's t is.
 *
 * Standard error. A share p is computed again without each cohort in turn, and its variance is
 *
 *   V = (k − 1) / k × Σ (p without cohort i − p)²          (the jackknife)
 *
 * or p (1 − p) / n if that is more. A difference that one user makes vanishes with that user's cohort,
 * so it is about one standard error, however many requests the user sends. The group is worth
 * p (1 − p) / V independent observations.
 *
 * Ends. Each is the further of Wald's, p ± z √V, and Wilson's. Wald's is too bold after no events,
 * and Wilson's after very few.
 */

export interface Interval {
  value: number;
  low: number;
  high: number;
}

/** m above. */
const TIGHTEST_NEAR = 200;

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** z above. */
export function reach(observations: number, cohorts: number, alpha: number): number {
  const ratio = observations / TIGHTEST_NEAR;
  const squared = (1 + 1 / ratio) * (Math.log1p(ratio) - 2 * Math.log(alpha));
  return Math.sqrt((cohorts - 1) * Math.expm1(squared / (cohorts - 1)));
}

/** How many independent observations the share Σ parts / Σ wholes rests on: `observations` at most. */
export function worth(
  parts: readonly number[],
  wholes: readonly number[],
  observations: number,
): number {
  const [part, whole] = [sum(parts), sum(wholes)];
  const share = part / whole;
  let [cohorts, squares] = [0, 0];
  for (let i = 0; i < wholes.length; i++) {
    if (wholes[i] === 0) continue;
    cohorts++;
    squares += ((part - parts[i]!) / (whole - wholes[i]!) - share) ** 2;
  }
  const variance = (1 - 1 / cohorts) * squares;
  const binomial = share * (1 - share);
  // At 0% and 100% both are rounding errors.
  return binomial > 1e-12 ? Math.min(observations, binomial / variance) : observations;
}

export function shareInterval(value: number, n: number, z: number): Interval {
  const variance = Math.max(0, value * (1 - value)) / n;
  const wald = z * Math.sqrt(variance);
  const pull = z ** 2 / n;
  const centre = (value + pull / 2) / (1 + pull);
  const wilson = (z * Math.sqrt(variance + pull / (4 * n))) / (1 + pull);
  return {
    value,
    low: Math.max(0, Math.min(value - wald, centre - wilson)),
    high: Math.min(1, Math.max(value + wald, centre + wilson)),
  };
}

/** a − b. Each end takes its variance from the ends that lead to it (Newcombe). */
export function difference(a: Interval, b: Interval): Interval {
  const value = a.value - b.value;
  return {
    value,
    low: value - Math.hypot(a.value - a.low, b.high - b.value),
    high: value + Math.hypot(a.high - a.value, b.value - b.low),
  };
}
