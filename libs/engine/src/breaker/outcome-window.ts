const BUCKETS = 10;

/** Calls, failures and slow calls over the last `windowMs`, in ten buckets that age out in turn. */
export class OutcomeWindow {
  calls = 0;
  failures = 0;
  slow = 0;
  /** The durations given to `time`. */
  totalMs = 0;
  /** For each bucket: those four. */
  private readonly counts = new Float64Array(BUCKETS * 4);
  private readonly bucketMs: number;
  private tick = 0;
  private tickEndMs = -Infinity;
  private offset = 0;

  constructor(windowMs: number) {
    this.bucketMs = windowMs / BUCKETS;
  }

  add(failed: boolean, slow: boolean, nowMs: number): void {
    if (nowMs >= this.tickEndMs) this.age(nowMs);
    this.calls++;
    this.counts[this.offset]!++;
    if (failed) {
      this.failures++;
      this.counts[this.offset + 1]!++;
    }
    if (slow) {
      this.slow++;
      this.counts[this.offset + 2]!++;
    }
  }

  /** For the call that was just added. */
  time(durationMs: number): void {
    this.totalMs += durationMs;
    this.counts[this.offset + 3]! += durationMs;
  }

  clear(): void {
    this.counts.fill(0);
    this.calls = this.failures = this.slow = this.totalMs = 0;
  }

  private age(nowMs: number): void {
    const tick = Math.floor(nowMs / this.bucketMs);
    for (let step = Math.min(BUCKETS, tick - this.tick); step > 0; step--) {
      this.offset = (this.offset + 4) % this.counts.length;
      this.calls -= this.counts[this.offset]!;
      this.failures -= this.counts[this.offset + 1]!;
      this.slow -= this.counts[this.offset + 2]!;
      this.totalMs -= this.counts[this.offset + 3]!;
      this.counts.fill(0, this.offset, this.offset + 4);
    }
    this.tick = tick;
    this.tickEndMs = (tick + 1) * this.bucketMs;
  }
}
