import type { Clock } from '../clock';
import type { Health } from './health';
import { CRITICAL, LOW, type Priority } from './priority';

/** Critical calls may start this many thresholds into a turn. */
const CRITICAL_SCALE = 4;
/** The loop is kept between these two shares of its time. */
const FULL = 0.985;
const SLACK = 0.96;
const STEP = 1.4;
/** The part of a turn that is kept for admitted calls, or instant retries would crowd them out. */
const LEAST_OF_TURN = 0.6;
const LEAST_MS = 1;

/**
 * Sees the queue that no counter can. Handlers that only compute run one at a time, while the other
 * requests wait in their sockets, and each turn of the event loop works through all that are ready.
 * So a call that is met some time into a turn has waited that long, and past a budget it is shed.
 *
 * The budget starts at the rule's threshold, which lets a burst through. Under standing overload it
 * shrinks to the least that keeps the loop busy, because a longer queue would add only latency.
 */
export class TurnBudget {
  thresholdMs = Infinity;
  private budgetMs = Infinity;
  /** Undefined between turns. */
  private startMs: number | undefined = undefined;
  /** Until then, calls of low priority would only take the place of others. */
  private crowdedUntilMs = -Infinity;
  /** All since the last tick. */
  private overran = false;
  private turns = 0;
  private turnsMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly health: Health,
  ) {}

  sheds(priority: Priority, nowMs: number): boolean {
    if (this.thresholdMs === Infinity) return false;
    if (this.startMs === undefined) {
      this.startMs = nowMs;
      this.health.sensor!.afterTurn(this.end);
    }
    const waitedMs = nowMs - this.startMs;
    if (priority === CRITICAL) return waitedMs > this.thresholdMs * CRITICAL_SCALE;
    const late = waitedMs > Math.min(this.budgetMs, this.thresholdMs);
    this.overran ||= late;
    if (priority === LOW) return late || nowMs < this.crowdedUntilMs;
    if (late) this.crowdedUntilMs = nowMs + this.thresholdMs;
    return late;
  }

  tune(): void {
    const { busy } = this.health;
    const budgetMs = Math.min(this.budgetMs, this.thresholdMs);
    if (!this.overran || busy < SLACK) this.budgetMs = budgetMs * STEP;
    else if (busy >= FULL) {
      const turnMs = this.turnsMs / Math.max(1, this.turns);
      this.budgetMs = Math.max(LEAST_MS, budgetMs / STEP, turnMs * LEAST_OF_TURN);
    }
    this.overran = false;
    this.turns = this.turnsMs = 0;
  }

  private readonly end = (): void => {
    this.turns++;
    this.turnsMs += this.clock.now() - this.startMs!;
    this.startMs = undefined;
  };
}
