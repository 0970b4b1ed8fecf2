import { groupBy, sum, type Span } from '../history';

/**
 * Admissions that were decided at unknown moments of a span. They count against a bound only where
 * the whole span lies inside, so a slow machine can hide an excess but never make one up.
 */
export type Batch = Span & { admitted: number };

export interface Peak {
  amount: number;
  atMs: number;
}

const NONE: Peak = { amount: 0, atMs: 0 };
const higher = (a: Peak, b: Peak): Peak => (b.amount > a.amount ? b : a);
const sortedBy = (batches: readonly Batch[], end: keyof Span): Batch[] =>
  batches.toSorted((a, b) => a[end] - b[end]);

/** The most by which any span's admissions exceed `ratePerMs` × its length. */
export function largestExcess(batches: readonly Batch[], ratePerMs: number): Peak {
  const starts = sortedBy(batches, 'fromMs');
  const originMs = starts[0]?.fromMs ?? 0;
  let [peak, lowest, begun, ended, next] = [NONE, Infinity, 0, 0, 0];
  // A span holds at least those that ended by its end, less those that began before its start.
  for (const { toMs, admitted } of sortedBy(batches, 'toMs')) {
    for (
      ;
      next < starts.length && starts[next]!.fromMs <= toMs;
      begun += starts[next++]!.admitted
    ) {
      lowest = Math.min(lowest, begun - ratePerMs * (starts[next]!.fromMs - originMs));
    }
    ended += admitted;
    peak = higher(peak, { amount: ended - ratePerMs * (toMs - originMs) - lowest, atMs: toMs });
  }
  return peak;
}

/** The most admissions in any span of `spanMs`. */
export function fullestSpan(batches: readonly Batch[], spanMs: number): Peak {
  const starts = sortedBy(batches, 'fromMs');
  return starts.reduce((peak, { fromMs }, first) => {
    let amount = 0;
    for (let next = first; (starts[next]?.fromMs ?? Infinity) <= fromMs + spanMs; next++) {
      if (starts[next]!.toMs <= fromMs + spanMs) amount += starts[next]!.admitted;
    }
    return higher(peak, { amount, atMs: fromMs });
  }, NONE);
}

/** The most admissions in any window that is aligned to the epoch. */
export function fullestWindow(batches: readonly Batch[], perMs: number): Peak {
  // Two readings of the wall clock can differ by a rounding.
  const windowOf = ({ fromMs }: Span): number => Math.floor((fromMs - 1) / perMs);
  const whole = batches.filter((batch) => batch.toMs < (windowOf(batch) + 1) * perMs);
  return [...groupBy(whole, windowOf)]
    .map(([window, all]) => ({ amount: sum(all.map((one) => one.admitted)), atMs: window * perMs }))
    .reduce(higher, NONE);
}
