import type { Clock } from '../clock';
import type { Outcome } from '../decision';
import type { GroupStats } from '../experiments/group-stats';
import type { Place } from '../experiments/place';
import type { Deadlines } from '../guard/deadlines';
import { countEnd, type Running } from '../pipeline/running';
import type { ResourceStats } from '../stats/resource-stats';
import type { Breaker, BreakerState } from './breaker';

/** The usual guarded call: its only rule is a closed breaker, so it needs no pipeline. */
export class PlainCall implements Running {
  readonly nowMs: number;
  /** Undefined once its outcome is recorded. */
  private state: BreakerState | undefined;
  private enrolled: { stats: GroupStats; place: Place } | undefined = undefined;

  constructor(
    readonly resource: string,
    private readonly breaker: Breaker,
    private readonly stats: ResourceStats,
    readonly deadlines: Deadlines | undefined,
    private readonly clock: Clock,
  ) {
    this.nowMs = clock.now();
    this.state = breaker.admit(this.nowMs);
    stats.admitted++;
    stats.inFlight++;
  }

  /** Also counts the call in a group of an experiment. */
  enrol(stats: GroupStats, place: Place): void {
    stats.admit(place, 1);
    this.enrolled = { stats, place };
  }

  conclude(outcome: Outcome, nowMs: number): void {
    const { state } = this;
    if (state === undefined) return;
    this.state = undefined;
    const durationMs = nowMs - this.nowMs;
    const final = countEnd(this.stats, this.deadlines, outcome, durationMs);
    this.breaker.record(state, this.nowMs, final, durationMs, nowMs);
    this.enrolled?.stats.end(this.enrolled.place, final, durationMs);
  }

  /** `guard` calls it exactly once. */
  settle(outcome: Outcome): void {
    this.conclude(outcome, this.clock.now());
    this.stats.inFlight--;
  }
}
