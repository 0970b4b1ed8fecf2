import { bucketValueMs, type Comparison } from '@spillway/contracts';
import type { Side, Tally } from './tally';

/** Each bar is 21% wider than the last. */
const BUCKETS_PER_BAR = 12;

function sharesOf({ latency }: Side): number[] {
  const total = latency.reduce((a, b) => a + b) || 1;
  const shares = new Array<number>(Math.ceil(latency.length / BUCKETS_PER_BAR)).fill(0);
  latency.forEach(
    (calls, bucket) => (shares[Math.floor(bucket / BUCKETS_PER_BAR)]! += calls / total),
  );
  return shares;
}

/** Both groups' latencies on one scale, from the fastest call to the slowest. */
export function distributionOf(tally: Tally): Comparison['distribution'] {
  const treatment = sharesOf(tally.treatment);
  const bars = sharesOf(tally.control).map((control, bar) => ({
    ms: bucketValueMs((bar + 0.5) * BUCKETS_PER_BAR),
    control,
    treatment: treatment[bar]!,
  }));
  const hasCalls = (bar: (typeof bars)[number]): boolean => bar.control + bar.treatment > 0;
  return bars.slice(bars.findIndex(hasCalls), bars.findLastIndex(hasCalls) + 1);
}
