import { ADAPTIVE_DEFAULTS, ceilingOf } from '@spillway/contracts';
import type { ConcurrencyRule, LimitRule } from '@spillway/contracts';
import { Quota, type Counter, type Reading } from '../counter';
import type { Outcome } from '../decision';
import type { Call } from '../pipeline/call';
import { moves, type Adaptation } from './adaptation';
import { CapacityFinder } from './capacity-finder';
import { CRITICAL, LOW, priorityOf, type Priority } from './priority';

const LOW_PART = 0.75;
/** Critical calls may pass the limit by half of it, or by this many if that is more. */
const CRITICAL_SLOTS = 12;
/** The part of the ceiling that is kept for them. */
const KEPT = 0.1;

/** `limit: auto`. The limit that is found holds for normal calls; low ones stop short of it. */
export class AutoLimit implements Adaptation {
  active = false;
  private readonly finder = new CapacityFinder();
  private ceiling = 0;
  /** By priority. */
  private readonly quotas: (Quota | undefined)[] = [undefined, undefined, undefined];

  constructor(private readonly gate: { readonly counter: Counter; readonly held: number }) {}

  update(versions: readonly LimitRule[]): void {
    const rule = versions.find(moves) as ConcurrencyRule | undefined;
    this.active = rule !== undefined;
    if (!rule) return;
    const { floor = ADAPTIVE_DEFAULTS.floor } = rule;
    this.ceiling = ceilingOf(rule);
    this.finder.setRange(floor, Math.max(floor, Math.floor(this.ceiling * (1 - KEPT))));
  }

  quotaOf(call: Call, rule: LimitRule, stated: Quota): Quota {
    if (rule.limit !== 'auto') return stated;
    const priority = priorityOf(call);
    const slots = Math.max(1, this.slotsFor(priority));
    if (this.quotas[priority]?.limit !== slots) this.quotas[priority] = new Quota(slots, 0);
    return this.quotas[priority]!;
  }

  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    const admitted = this.gate.counter.take(key, quota, cost, nowMs, out);
    // A fixed limit that a layer has put in its place tells nothing about this one.
    const priority = this.quotas.indexOf(quota);
    if (priority >= 0) this.finder.asked(admitted === true, this.gate.held, priority === CRITICAL);
    return admitted;
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void {
    this.gate.counter.give(key, quota, cost, nowMs, receipt);
  }

  observe(outcome: Outcome, durationMs: number, nowMs: number): void {
    if (this.active) this.finder.observe(outcome, durationMs, nowMs);
  }

  report(): number {
    return Math.round(this.finder.found);
  }

  close(): void {
    this.active = false;
  }

  private slotsFor(priority: Priority): number {
    const { limit, criticalLimit } = this.finder;
    if (priority !== CRITICAL)
      return priority === LOW ? Math.floor(limit * LOW_PART) : Math.round(limit);
    const room = Math.max(CRITICAL_SLOTS, criticalLimit / 2);
    return Math.min(this.ceiling, Math.round(criticalLimit + room));
  }
}
