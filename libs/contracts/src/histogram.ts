/**
 * Latency histograms. Bucket `i` holds values in (MIN × γ^(i-1), MIN × γ^i], so every instance uses
 * the same buckets, merging is addition, and any quantile is within (γ-1)/(γ+1), under 1%, of a
 * value that was recorded. The range is 1 µs to about an hour; values outside it go to the ends.
 */
const MIN_MS = 0.001;
const GAMMA = 1.02;
const PER_LOG = 1 / Math.log(GAMMA);
export const HISTOGRAM_BUCKETS = 1_120;

/** A histogram as sent and stored: bucket, count, bucket, count, … with rising buckets. */
export type PackedHistogram = number[];

export function bucketOf(ms: number): number {
  if (!(ms > MIN_MS)) return 0;
  return Math.min(HISTOGRAM_BUCKETS - 1, Math.ceil(Math.log(ms * (1 / MIN_MS)) * PER_LOG));
}

export function bucketValueMs(bucket: number): number {
  return (MIN_MS * 2 * GAMMA ** bucket) / (GAMMA + 1);
}

/** Packs counts that are indexed by bucket. */
export function packHistogram(counts: ArrayLike<number>): PackedHistogram {
  const packed: PackedHistogram = [];
  for (let bucket = 0; bucket < counts.length; bucket++) {
    if (counts[bucket]! > 0) packed.push(bucket, counts[bucket]!);
  }
  return packed;
}

/** Adds a packed histogram to counts that are indexed by bucket. */
export function addHistogram(counts: Float64Array, packed: ArrayLike<number>): void {
  for (let i = 0; i < packed.length; i += 2) counts[packed[i]!]! += packed[i + 1]!;
}

export function mergeHistograms(histograms: Iterable<ArrayLike<number>>): PackedHistogram {
  const counts = new Float64Array(HISTOGRAM_BUCKETS);
  for (const packed of histograms) addHistogram(counts, packed);
  return packHistogram(counts);
}

export function histogramCount(packed: ArrayLike<number>): number {
  let total = 0;
  for (let i = 1; i < packed.length; i += 2) total += packed[i]!;
  return total;
}

/** The nearest-rank quantile, or null when nothing was recorded. */
export function quantileMs(packed: ArrayLike<number>, quantile: number): number | null {
  let rank = Math.max(1, Math.ceil(quantile * histogramCount(packed) - 1e-9));
  for (let i = 0; i < packed.length; i += 2) {
    rank -= packed[i + 1]!;
    if (rank <= 0) return bucketValueMs(packed[i]!);
  }
  return null;
}
