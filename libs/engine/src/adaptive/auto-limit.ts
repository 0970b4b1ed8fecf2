import { ADAPTIVE_DEFAULTS, ceilingOf } from '@spillway/contracts';
import type { ConcurrencyRule, LimitRule } from '@spillway/contracts';
import { Quota, type Counter, type Reading } from '../counter';
import type { Outcome } from '../decision';
import type { Call } from '../pipeline/call';
import { moves, type Adaptation } from './adaptation';
import { CapacityFinder } from './capacity-finder';
import { priorityOf } from './priority';

const LOW_PART = 0.75;
/** Critical calls may pass the limit by this part of it, or by this many if that is more. */
const CRITICAL_PART = 0.5;
const CRITICAL_SLOTS = 4;
/** The part of the ceiling that is kept for them. */
const KEPT = 0.1;

/** `limit: auto`. The limit that is found holds for normal calls; low ones stop short of it. */
export class AutoLimit implements Adaptation {
  active = false;
  private readonly finder = new CapacityFinder();
  private ceiling = 0;
  /** By priority, and the limit that they were made for. */
  private quotas: Quota[] = [];
  private madeFor = 0;

  constructor(private readonly gate: { readonly counter: Counter; readonly held: number }) {}

  update(versions: readonly LimitRule[]): void {
    const rule = versions.find(moves) as ConcurrencyRule | undefined;
    this.active = rule !== undefined;
    if (!rule) return;
    const { floor = ADAPTIVE_DEFAULTS.floor } = rule;
    this.ceiling = ceilingOf(rule);
    this.finder.setRange(floor, Math.max(floor, Math.floor(this.ceiling * (1 - KEPT))));
    this.madeFor = 0;
  }

  quotaOf(call: Call, rule: LimitRule, stated: Quota): Quota {
    if (rule.limit !== 'auto') return stated;
    const limit = Math.ceil(this.finder.limit);
    if (limit !== this.madeFor) {
      const room = Math.max(CRITICAL_SLOTS, Math.ceil(limit * CRITICAL_PART));
      const limits = [Math.min(this.ceiling, limit + room), limit, Math.floor(limit * LOW_PART)];
      this.quotas = limits.map((slots) => new Quota(Math.max(1, slots), 0));
      this.madeFor = limit;
    }
    return this.quotas[priorityOf(call)]!;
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
    if (this.quotas.includes(quota)) this.finder.asked(admitted === true, this.gate.held);
    return admitted;
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void {
    this.gate.counter.give(key, quota, cost, nowMs, receipt);
  }

  observe(outcome: Outcome, durationMs: number, nowMs: number): void {
    if (this.active) this.finder.observe(outcome, durationMs, nowMs);
  }

  report(): number {
    return Math.ceil(this.finder.settled);
  }

  close(): void {
    this.active = false;
  }
}
