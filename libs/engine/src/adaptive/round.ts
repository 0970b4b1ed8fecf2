import type { Outcome } from '../decision';

/** A round lasts this long, this many latencies, and until its mean is this exact. */
const LEAST_MS = 100;
const LEAST_LATENCIES = 2;
const ERROR = 0.1;
const LEAST_CALLS = 8;
const MOST_CALLS = 500;

/** Measures latency over a span that is as short as the spread of latency allows. */
export class Round {
  ended = 0;
  succeeded = 0;
  /** The most calls in flight, and whether any was refused. */
  peak = 0;
  reached = false;
  private startMs = -Infinity;
  private sumMs = 0;
  private sumOfSquares = 0;
  /** The variance of latency over its squared mean. It outlasts the round. */
  private spread = 0;

  /** Time spent on calls that did not succeed counts against those that did. */
  get latencyMs(): number {
    return this.sumMs / this.succeeded;
  }

  /** The standard error of `latencyMs`, as a share of it. */
  get error(): number {
    return Math.sqrt(this.spread / this.ended);
  }

  /** True when the round is complete. */
  add(outcome: Outcome, durationMs: number, nowMs: number): boolean {
    if (outcome === 'ignored' || nowMs < this.startMs) return false;
    if (this.startMs === -Infinity) this.startMs = nowMs;
    this.ended++;
    this.sumMs += durationMs;
    this.sumOfSquares += durationMs * durationMs;
    if (outcome === 'success') this.succeeded++;
    const meanMs = this.sumMs / this.ended;
    if (nowMs - this.startMs < Math.max(LEAST_MS, LEAST_LATENCIES * meanMs)) return false;
    const own = meanMs > 0 ? this.sumOfSquares / this.ended / meanMs ** 2 - 1 : 0;
    // A round that happens to hold none of the rare slow calls would look exact.
    const spread = Math.max(0, own, this.spread * 0.9);
    if (this.ended < Math.min(MOST_CALLS, Math.max(LEAST_CALLS, spread / ERROR ** 2))) return false;
    this.spread = spread;
    return true;
  }

  /** After a jump of the limit, the calls that the old one admitted are left to end first. */
  restart(nowMs: number, jumped: boolean): void {
    this.startMs = nowMs + (jumped ? (1.5 * this.sumMs) / this.ended : 0);
    this.ended = this.succeeded = this.sumMs = this.sumOfSquares = this.peak = 0;
    this.reached = false;
  }
}
