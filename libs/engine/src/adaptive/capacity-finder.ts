import type { Outcome } from '../decision';

const FIRST_LIMIT = 20;
/** The latency that the limit aims at, as a multiple of that without a queue. */
const TOLERANCE = 1.6;
/** A probe runs this far below the limit, which is a little under the point where calls queue. */
const PROBE_DEPTH = 0.5;
/** Rounds at the limit between two probes. */
const PROBE_EVERY = 25;
/** A round lasts this long, this many latencies, and until its mean is this exact. */
const ROUND_MS = 100;
const ROUND_LATENCIES = 2;
const ROUND_ERROR = 0.12;
const LEAST_CALLS = 8;
const MOST_CALLS = 400;

/**
 * Finds how many calls a service can have in flight. Past that number more calls only queue, so
 * latency rises in step with them. After each round in which the limit was reached:
 *
 *     limit ← limit × TOLERANCE × baseline / latency
 *
 * The baseline is the latency without a queue. Under standing overload that is never seen, and a
 * baseline that followed latency would creep up with the queue that it allows. So only a probe, a
 * round at half of the limit, raises it. If the baseline was too high, the probe is faster than it
 * and lowers it; if the service itself has slowed, the probe shows that the queue was not the cause.
 */
export class CapacityFinder {
  private floor = 1;
  private ceiling = Infinity;
  private found = FIRST_LIMIT;
  private baselineMs = Infinity;
  private probing = false;
  /** The first baseline may hold a queue, so a probe checks it soon. */
  private roundsToProbe = 2;
  private slowRounds = 0;
  /** The squared spread of latency relative to its mean, which tells how many calls a mean needs. */
  private spread = 0;
  private latencyMs = 0;

  /** The round. It starts once the calls that the limit before it admitted have mostly ended. */
  private startMs = -Infinity;
  private ended = 0;
  private succeeded = 0;
  private sumMs = 0;
  private sumOfSquares = 0;
  private peak = 0;
  private reached = false;

  /** Without the dip of a probe. */
  get settled(): number {
    return this.found;
  }

  get limit(): number {
    return this.probing ? Math.max(this.floor, this.found * PROBE_DEPTH) : this.found;
  }

  setRange(floor: number, ceiling: number): void {
    this.floor = floor;
    this.ceiling = ceiling;
    this.moveTo(this.found);
  }

  /** A call asked for a slot while `held` were taken. */
  asked(admitted: boolean, held: number): void {
    if (!admitted) this.reached = true;
    else if (held >= this.peak) this.peak = held + 1;
  }

  /** Time spent on calls that did not succeed counts against those that did. */
  observe(outcome: Outcome, durationMs: number, nowMs: number): void {
    if (outcome === 'ignored' || nowMs < this.startMs) return;
    if (this.startMs === -Infinity) this.startMs = nowMs;
    this.ended++;
    this.sumMs += durationMs;
    this.sumOfSquares += durationMs * durationMs;
    if (outcome === 'success') this.succeeded++;
    const needed = Math.min(MOST_CALLS, Math.max(LEAST_CALLS, this.spread / ROUND_ERROR ** 2));
    if (this.ended < needed) return;
    const meanMs = this.sumMs / this.ended;
    if (nowMs - this.startMs < Math.max(ROUND_MS, ROUND_LATENCIES * meanMs)) return;
    const before = this.limit;
    if (meanMs > 0) {
      this.spread += 0.2 * (this.sumOfSquares / this.ended / meanMs ** 2 - 1 - this.spread);
      this.judge(this.sumMs / Math.max(1, this.succeeded));
    }
    const jumped = Math.abs(this.limit - before) > before / 4;
    this.startMs = nowMs + (jumped ? Math.max(meanMs, 0) * 1.5 : 0);
    this.ended = this.succeeded = this.sumMs = this.sumOfSquares = this.peak = 0;
    this.reached = false;
  }

  private judge(latencyMs: number): void {
    // A round without a success tells that something is wrong, and nothing of the baseline.
    if (this.succeeded === 0) {
      if (this.reached) this.moveTo(this.found / 2);
    } else if (this.probing) this.endProbe(latencyMs);
    else this.adjust(latencyMs);
    this.latencyMs = latencyMs;
  }

  private adjust(latencyMs: number): void {
    if (this.baselineMs === Infinity) this.baselineMs = latencyMs;
    // One quick round may be luck.
    const quickMs = Math.max(latencyMs, this.latencyMs);
    if (quickMs < this.baselineMs * 0.8) this.baselineMs = quickMs;
    const gradient = (TOLERANCE * this.baselineMs) / latencyMs;
    if (!this.reached) {
      // With no queue in sight, stay ahead of the traffic so that a burst is not refused.
      if (gradient > TOLERANCE * 0.8) this.moveTo(Math.max(this.found, this.peak * 2));
      return;
    }
    this.moveTo(this.found * (gradient > 1.3 ? gradient : Math.max(0.5, gradient) ** 0.7));
    // Latency that stays high although the limit falls does not come from a queue.
    this.slowRounds = gradient < 0.9 ? this.slowRounds + 1 : 0;
    if (gradient <= 1.3) this.roundsToProbe--;
    this.probing = this.roundsToProbe <= 0 || this.slowRounds >= 2;
  }

  private endProbe(latencyMs: number): void {
    const change = latencyMs / this.baselineMs;
    const agrees = change > 0.85 && change < 1.2;
    this.baselineMs = agrees ? (this.baselineMs + latencyMs) / 2 : latencyMs;
    if (change <= 0.85) this.moveTo(this.found * Math.max(PROBE_DEPTH, change));
    // A baseline that has moved may not have arrived.
    this.roundsToProbe = agrees ? PROBE_EVERY : change < 1 ? 1 : 5;
    this.slowRounds = 0;
    this.probing = false;
  }

  private moveTo(limit: number): void {
    this.found = Math.max(this.floor, Math.min(this.ceiling, limit));
  }
}
