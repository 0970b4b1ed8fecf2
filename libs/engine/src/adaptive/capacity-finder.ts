import type { Outcome } from '../decision';
import { Round } from './round';

const FIRST_LIMIT = 20;
/** The latency that the limit aims at, as a multiple of that without a queue. */
const TOLERANCE = 1.45;
/** A probe runs this far below the limit, which is a little under the point where calls queue. */
const PROBE_DEPTH = 0.5;
/** Rounds at the limit between two probes, and after one that moved the baseline. */
const PROBE_EVERY = 25;
const PROBE_SOON = 5;
/** Critical calls are the overload once one is refused for this many that are admitted. */
const CRITICAL_ODDS = 100;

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
  /** The limit, without the dip of a probe. */
  found = FIRST_LIMIT;
  private floor = 1;
  private ceiling = Infinity;
  private readonly round = new Round();
  private baselineMs = Infinity;
  /** That of the round before. */
  private previousMs = 0;
  private probing = false;
  /** The first baseline may hold a queue, so a probe checks it soon. */
  private roundsToProbe = 1;
  /** Slow rounds in a row, and the limit before the first of them. */
  private slowRounds = 0;
  private beforeSlow = 0;
  private criticalBalance = 0;
  private criticalFills = false;

  get limit(): number {
    return this.probing ? Math.max(this.floor, Math.floor(this.found * PROBE_DEPTH)) : this.found;
  }

  /** What the room for critical calls goes by. A probe spares it, unless they are the overload. */
  get criticalLimit(): number {
    return this.criticalFills ? this.limit : this.found;
  }

  setRange(floor: number, ceiling: number): void {
    this.floor = floor;
    this.ceiling = ceiling;
    this.moveTo(this.found);
  }

  /** A call asked for a slot while `held` were taken. */
  asked(admitted: boolean, held: number, critical: boolean): void {
    const { round } = this;
    if (admitted) round.peak = Math.max(round.peak, held + 1);
    else round.reached = true;
    if (critical) this.criticalBalance += admitted ? -1 : CRITICAL_ODDS;
  }

  observe(outcome: Outcome, durationMs: number, nowMs: number): void {
    const { round } = this;
    if (!round.add(outcome, durationMs, nowMs)) return;
    const before = this.limit;
    if (round.succeeded === 0) {
      // Something is wrong, and there is nothing to learn of the baseline.
      if (round.reached) this.moveTo(this.found / 2);
    } else if (round.latencyMs > 0) {
      if (this.probing) this.endProbe(round);
      else this.adjust(round);
      this.previousMs = round.latencyMs;
    }
    this.criticalFills = (this.criticalBalance *= 0.9) > 0;
    round.restart(nowMs, Math.abs(this.limit - before) > before / 4);
  }

  private adjust({ latencyMs, error, reached, peak }: Round): void {
    if (this.baselineMs === Infinity) this.baselineMs = latencyMs;
    const quickMs = this.baselineMs * (0.85 - error);
    if (latencyMs < quickMs) {
      // The service has sped up, or the round was lucky. A second one tells, and a probe how far.
      if (this.previousMs >= quickMs) return;
      this.baselineMs = Math.max(latencyMs, this.previousMs);
      this.roundsToProbe = 0;
      if ((this.probing = reached)) return;
    }
    const gradient = ((TOLERANCE + error) * this.baselineMs) / latencyMs;
    const queues = gradient <= 1.25;
    this.slowRounds = reached && gradient < 0.9 ? this.slowRounds + 1 : 0;
    if (this.slowRounds === 1) this.beforeSlow = this.found;
    // With no queue in sight, stay ahead of the traffic so that a burst is not refused.
    if (!reached) return this.moveTo(Math.max(this.found, queues ? 0 : peak * 2));
    // Latency that stays high although the limit fell may not come from a queue.
    const stuck = this.slowRounds >= (latencyMs > this.previousMs * 0.9 ? 2 : 4);
    this.probing = stuck || (queues && --this.roundsToProbe <= 0);
    if (stuck) return;
    const far = Math.abs(gradient - 1) > 0.25;
    this.moveTo(this.found * (far ? Math.max(0.5, gradient) : gradient ** 0.7));
  }

  private endProbe({ latencyMs, error }: Round): void {
    const { limit } = this;
    const change = latencyMs / this.baselineMs;
    const fell = change < Math.min(0.85, 1 - 2 * error);
    const rose = change > 1.2;
    this.baselineMs = fell || rose ? latencyMs : (this.baselineMs + latencyMs) / 2;
    if (fell) this.moveTo(Math.min(this.found, limit * TOLERANCE));
    // The queue was not the cause, so the cuts were for nothing.
    const inVain = this.slowRounds > 0 && rose && latencyMs > this.previousMs * 0.8;
    if (inVain) this.moveTo(this.beforeSlow);
    // A baseline that has moved may not have arrived. While it falls, the next probe is at once.
    this.probing = fell && limit > this.floor;
    this.roundsToProbe = fell || rose ? PROBE_SOON : PROBE_EVERY;
    this.slowRounds = 0;
  }

  private moveTo(limit: number): void {
    this.found = Math.max(this.floor, Math.min(this.ceiling, limit));
  }
}
