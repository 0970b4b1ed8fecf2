import type { Quota, Reading } from '../counter';
import type { Outcome } from '../decision';
import type { Call } from '../pipeline/call';
import type { Reservation } from '../pipeline/gate';
import type { LimitGate } from './limit-gate';

/** What one call has taken from one rate or concurrency rule. */
export class Debit implements Reservation {
  next: Reservation | undefined = undefined;
  readonly receipt: unknown;
  private readonly remaining: number;
  private outdated = false;

  constructor(
    readonly gate: LimitGate,
    readonly key: string,
    readonly quota: Quota,
    private readonly cost: number,
    reading: Reading,
  ) {
    this.receipt = reading.receipt;
    this.remaining = reading.remaining;
    gate.passed += cost;
    if (gate.needsEnd) gate.held++;
  }

  refund(nowMs: number): void {
    this.gate.passed -= this.cost;
    this.gate.give(this, this.refundable(nowMs), nowMs);
  }

  conclude(outcome: Outcome, durationMs: number, nowMs: number): void {
    this.gate.adaptation?.observe(outcome, durationMs, nowMs);
  }

  release(nowMs: number): void {
    if (this.gate.needsEnd) this.gate.give(this, this.cost, nowMs);
  }

  outdate(): boolean {
    return (this.outdated = !this.gate.needsEnd);
  }

  stands(call: Call): boolean {
    return !this.outdated && this.gate.keys.keyOf(call) === this.key;
  }

  /** What a bucket may have drained by itself is not given again, or it would undo others' debits. */
  private refundable(nowMs: number): number {
    const { gate, cost, quota } = this;
    if (!gate.drains || gate.shared) return cost;
    const bursts = gate.rule.kind === 'rate' && gate.rule.algorithm !== 'leaky-bucket';
    const level = Math.max(cost, bursts ? quota.capacity - this.remaining - 1 : 0);
    const drained = (nowMs - (this.receipt as number)) * quota.ratePerMs;
    return Math.max(0, Math.min(cost, level - drained));
  }
}
