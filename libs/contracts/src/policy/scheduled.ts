import type { Policy } from './policy';
import type { ConcurrencyRule, LimitRule, Rule } from './rule';
import { patched } from './rule-patch';
import type { Schedule } from './schedule';

const LARGEST_LIMIT = 1e12;

/** A limit of 0 goes on refusing everything, and no other starts to. */
function times(count: number, factor: number): number {
  return count && Math.min(LARGEST_LIMIT, Math.max(1, Math.round(count * factor)));
}

function scaled<T extends { limit: number; burst?: number }>(quota: T, factor: number): T {
  const { limit, burst } = quota;
  return { ...quota, limit: times(limit, factor), ...(burst && { burst: times(burst, factor) }) };
}

/** A limit that finds itself is not multiplied; the ceiling that its author gave it is. */
function scaledRule(rule: LimitRule, factor: number): LimitRule {
  const { limit } = rule;
  if (limit === 'auto') {
    const { floor = 1, ceiling } = rule as ConcurrencyRule;
    if (!ceiling) return rule;
    return { ...(rule as ConcurrencyRule), ceiling: Math.max(floor, times(ceiling, factor)) };
  }
  const adapt = rule.kind === 'rate' && rule.adapt;
  const overrides = rule.overrides?.map((override) => scaled(override, factor));
  return {
    ...scaled({ ...rule, limit }, factor),
    ...(overrides && { overrides }),
    ...(adapt && { adapt: { ...adapt, floor: times(adapt.floor, factor) } }),
  };
}

/** The factor first, then the patch. The very same object when the schedule leaves the rule alone. */
export function withSchedule(rule: Rule, { factor, factorOn, rules }: Schedule): Rule {
  const isLimit = rule.kind === 'rate' || rule.kind === 'concurrency';
  const scales = isLimit && factor && (factorOn?.includes(rule.name) ?? true);
  return patched(scales ? scaledRule(rule, factor) : rule, rules);
}

/** Each schedule acts on what the one before it left, so factors multiply. */
export function withSchedules(policy: Policy, inForce: readonly Schedule[]): Policy {
  if (inForce.length === 0) return policy;
  return {
    ...policy,
    rules: policy.rules?.map((rule) => inForce.reduce(withSchedule, rule)),
    features: Object.assign({}, policy.features, ...inForce.map(({ features }) => features)),
  };
}
