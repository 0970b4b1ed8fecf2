import {
  bucketOf,
  bucketValueMs,
  HISTOGRAM_BUCKETS,
  type PackedHistogram,
} from '@spillway/contracts';
import type { Labels, Sample } from './family';

const BOUNDS_MS = [1, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, Infinity];
const LE = BOUNDS_MS.map((ms) => (ms === Infinity ? '+Inf' : String(ms / 1_000)));
const LAST_BUCKETS = BOUNDS_MS.map((ms) => (ms === Infinity ? HISTOGRAM_BUCKETS : bucketOf(ms)));
const SECONDS = Float64Array.from(
  { length: HISTOGRAM_BUCKETS },
  (_, bucket) => bucketValueMs(bucket) / 1_000,
);

/** Spillway's fine histograms, added up into a few buckets for Prometheus. */
export class LatencyBuckets {
  readonly #counts = new Float64Array(BOUNDS_MS.length);
  #sumS = 0;

  add(packed: PackedHistogram): void {
    let bound = 0;
    for (let i = 0; i < packed.length; i += 2) {
      while (packed[i]! > LAST_BUCKETS[bound]!) bound++;
      this.#counts[bound]! += packed[i + 1]!;
      this.#sumS += SECONDS[packed[i]!]! * packed[i + 1]!;
    }
  }

  /** None until a call has ended. */
  samples(labels: Labels): Sample[] {
    let count = 0;
    const buckets = LE.map((le, bound): Sample => {
      count += this.#counts[bound]!;
      return { labels: { ...labels, le }, value: count, suffix: '_bucket' };
    });
    if (count === 0) return [];
    const sum: Sample = { labels, value: this.#sumS, suffix: '_sum' };
    return [...buckets, sum, { labels, value: count, suffix: '_count' }];
  }
}
