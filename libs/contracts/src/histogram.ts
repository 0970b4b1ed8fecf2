/**
 * Latency histograms. Bucket `i` holds values around MIN × γ^i, so every instance uses the same
 * buckets, merging is addition, and any quantile is within 1% of a value that was recorded: 0.8% for
 * half a bucket, and 0.2% for the table below. The range is 1 µs to 70 minutes; values outside it go
 * to the ends.
 */
const MIN_EXPONENT = -10;
const OCTAVES = 32;
const MIN_MS = 2 ** MIN_EXPONENT;
const GAMMA = 1.016;
export const HISTOGRAM_BUCKETS = 1_400;

// A logarithm would cost a tenth of a guarded call, so a float's leading bits index a table instead.
const STEPS = 256;
const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);
const FIRST_STEP = (127 + MIN_EXPONENT) * STEPS;
const BUCKET_OF_STEP = Uint16Array.from({ length: OCTAVES * STEPS }, (_, step) => {
  const middle = 2 ** Math.floor(step / STEPS) * (1 + ((step % STEPS) + 0.5) / STEPS);
  return Math.round(Math.log(middle) / Math.log(GAMMA));
});

/** A histogram as sent and stored: bucket, count, bucket, count, … with rising buckets. */
export type PackedHistogram = number[];

export function bucketOf(ms: number): number {
  float[0] = ms;
  const step = (floatBits[0]! >> 15) - FIRST_STEP;
  return BUCKET_OF_STEP[Math.max(0, Math.min(OCTAVES * STEPS - 1, step))]!;
}

export function bucketValueMs(bucket: number): number {
  return MIN_MS * GAMMA ** bucket;
}

/** Packs counts that are indexed by bucket, from bucket `from` and before `to`. */
export function packHistogram(
  counts: ArrayLike<number>,
  from = 0,
  to = counts.length,
): PackedHistogram {
  const packed: PackedHistogram = [];
  for (let bucket = from; bucket < to; bucket++) {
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
