import type { Clock } from '../clock';
import type { Health } from './health';
import { CRITICAL, LOW, type Priority } from './priority';

/** Critical calls may start this many thresholds into a turn. */
const CRITICAL_SCALE = 4;
/** The loop is kept between these two shares of its time. */
const FULL = 0.975;
const SLACK = 0.95;
const SHRINK = 0.5;
const GROW = 1.4;
const LEAST_MS = 1;
/** This many critical calls past the budget of one turn get the next turn to themselves. */
const BACKLOG = 2;

/** How far into a turn the calls of one priority may start. */
class Budget {
  ms = Infinity;
  /** Both since the last tick. */
  overran = false;
  used = false;

  tune(busy: number, leastMs: number, mostMs: number): void {
    const step = !this.overran || busy < SLACK ? GROW : busy >= FULL ? SHRINK : 1;
    this.ms = Math.min(mostMs, Math.max(leastMs, Math.min(this.ms, mostMs) * step));
    this.overran = this.used = false;
  }
}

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
  private readonly normal = new Budget();
  private readonly low = new Budget();
  /** Undefined between turns. */
  private startMs: number | undefined = undefined;
  /** Until then, calls of low priority would only take the place of others. */
  private crowdedUntilMs = -Infinity;
  private lateCriticals = 0;
  /** A turn that starts before then follows one with a backlog of critical calls. */
  private backlogUntilMs = -Infinity;
  /** When the last call came, if it was shed. */
  private shedAtMs: number | undefined = undefined;
  /** Both since the last tick. */
  private turns = 0;
  private sheddingMs = 0;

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
    this.endShedding(nowMs);
    const late = this.isLate(priority, nowMs - this.startMs, nowMs);
    if (late) this.shedAtMs = nowMs;
    return late;
  }

  tune(): void {
    const { normal, low, thresholdMs } = this;
    const { busy } = this.health;
    // Refusing never gets more of a turn than serving, or instant retries would crowd that out.
    const leastMs = Math.max(LEAST_MS, this.sheddingMs / Math.max(1, this.turns));
    // A loop that had time for low priority was not kept busy by the others.
    normal.tune(low.used ? 0 : busy, leastMs, thresholdMs);
    low.tune(busy, leastMs, normal.ms);
    this.turns = this.sheddingMs = 0;
  }

  private isLate(priority: Priority, waitedMs: number, nowMs: number): boolean {
    if (priority === CRITICAL) {
      if (waitedMs > this.normal.ms) this.lateCriticals++;
      return waitedMs > this.thresholdMs * CRITICAL_SCALE;
    }
    const budget = priority === LOW ? this.low : this.normal;
    const crowded =
      this.startMs! < this.backlogUntilMs || (priority === LOW && nowMs < this.crowdedUntilMs);
    const late = crowded || waitedMs > Math.min(budget.ms, this.thresholdMs);
    if (late) budget.overran = true;
    else budget.used = true;
    if (late && priority !== LOW) this.crowdedUntilMs = nowMs + 2 * this.thresholdMs;
    return late;
  }

  private endShedding(nowMs: number): void {
    this.sheddingMs += nowMs - (this.shedAtMs ?? nowMs);
    this.shedAtMs = undefined;
  }

  private readonly end = (): void => {
    const nowMs = this.clock.now();
    this.endShedding(nowMs);
    if (this.lateCriticals >= BACKLOG) this.backlogUntilMs = nowMs + LEAST_MS / 2;
    this.lateCriticals = 0;
    this.turns++;
    this.startMs = undefined;
  };
}
