import { durationMs, isLimitRule as isLimit, type LimitRule, type Rule } from '@spillway/contracts';
import { plural } from '../format/figures';
import { fleetLimitPerS } from '../service/limit';
import { everySpan } from './describe-rule';

export { isLimit };

/**
 * What the whole fleet may admit: calls a second, or calls in flight. A rule with `by` has no such
 * figure: each key has its own limit, and the total says nothing of any one of them.
 */
export function fleetLimit(rule: Rule, instances: number): number | undefined {
  const counted = Math.max(instances, 1);
  if (rule.kind !== 'concurrency') return fleetLimitPerS(rule, counted);
  if (rule.by?.length || rule.limit === 'auto') return undefined;
  return rule.limit * (rule.scope === 'cluster' ? 1 : counted);
}

/** Where instances report a moving limit to stand, in the units of `fleetLimit`. */
export function movedLimit(rule: Rule, reported: number | undefined): number | undefined {
  if (reported === undefined || !isLimit(rule) || rule.by?.length) return undefined;
  return rule.kind === 'rate' ? (reported * 1_000) / durationMs(rule.per) : reported;
}

/** What a limit and its scope add up to, for the person who is choosing them. */
export function describeAllowance(rule: LimitRule, instances: number): string {
  if (rule.limit === 'auto') return 'Each instance finds its own limit from its latency.';
  const unit = rule.kind === 'rate' ? everySpan(rule.per) : 'at a time';
  const each = rule.by?.length ? ' for each key' : '';
  const amount = (calls: number): string => `${plural(calls, 'call')} ${unit}${each}`;
  if (rule.scope === 'cluster') {
    return `The fleet will admit ${amount(rule.limit)}, however many instances run.`;
  }
  if (instances === 0) return `Each instance that connects will admit ${amount(rule.limit)}.`;
  return (
    `With ${plural(instances, 'instance')}, the fleet will admit up to ` +
    `${amount(rule.limit * instances)}. Each new instance adds ${rule.limit.toLocaleString('en')}.`
  );
}
