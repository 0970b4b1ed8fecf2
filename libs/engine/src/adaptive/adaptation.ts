import type { LimitRule } from '@spillway/contracts';
import type { Counter, Quota } from '../counter';
import type { Outcome } from '../decision';
import type { Call } from '../pipeline/call';

/** What moves a rule's limit. It stands between the rule's gate and its counter. */
export interface Adaptation extends Pick<Counter, 'take' | 'give' | 'close'> {
  /** False once an edit has left nothing to move. It then changes no decision. */
  readonly active: boolean;
  update(versions: readonly LimitRule[]): void;
  /** A call has come to the rule. */
  meet?(cost: number, nowMs: number): void;
  /** The numbers that hold for the call now, given those that its version of the rule states. */
  quotaOf(call: Call, rule: LimitRule, stated: Quota): Quota;
  observe(outcome: Outcome, durationMs: number, nowMs: number): void;
  /** Where the limit stands, such that the instances' figures add up to the fleet's. */
  report(nowMs: number): number;
}

export function moves(rule: LimitRule): boolean {
  if (rule.mode === 'off') return false;
  return rule.kind === 'rate' ? Boolean(rule.adapt ?? rule.warmUp) : rule.limit === 'auto';
}
