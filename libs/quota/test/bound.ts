/** The most by which the admissions of any span exceed `ratePerMs` × its length. */
export function largestBurst(timesMs: readonly number[], ratePerMs: number) {
  let [level, largest, lastMs] = [0, 0, -Infinity];
  for (const atMs of timesMs) {
    level = Math.max(0, level - (atMs - lastMs) * ratePerMs) + 1;
    [largest, lastMs] = [Math.max(largest, level), atMs];
  }
  return largest;
}

/** The most admissions in any span shorter than `spanMs`. */
export function fullestSpan(timesMs: readonly number[], spanMs: number) {
  let [from, most] = [0, 0];
  timesMs.forEach((atMs, index) => {
    while (atMs - timesMs[from] >= spanMs) from++;
    most = Math.max(most, index - from + 1);
  });
  return most;
}
