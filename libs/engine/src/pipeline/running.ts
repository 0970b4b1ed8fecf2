import type { Outcome } from '../decision';
import type { Deadlines } from '../guard/deadlines';
import type { ResourceStats } from '../stats/resource-stats';

/** An admitted call, as `guard` needs it. */
export interface Running {
  readonly resource: string;
  /** When it was admitted. */
  readonly nowMs: number;
  /** Those of the breaker with the shortest timeout. */
  readonly deadlines: Deadlines | undefined;
  /** Records the outcome and keeps the slots, for work that runs on after its timeout. */
  conclude(outcome: Outcome, nowMs: number): void;
  settle(outcome: Outcome): void;
}

/** Counts the end of a call, and gives the outcome that stands: one past its timeout has failed. */
export function countEnd(
  stats: ResourceStats,
  deadlines: Deadlines | undefined,
  outcome: Outcome,
  durationMs: number,
): Outcome {
  if (outcome === 'ignored') return outcome;
  const late = deadlines !== undefined && durationMs >= deadlines.timeoutMs;
  if (late || outcome === 'failure') stats.errors++;
  stats.time(durationMs);
  return late ? 'failure' : outcome;
}
