import { canonicalAttribute } from './match';
import { RULE_DEFAULTS, type Rule } from './rule';
import { durationMs } from './units';

function identityFields(rule: Rule): Record<string, string | number> {
  const { name, kind } = rule;
  if (kind === 'access' || kind === 'overload') return { name, kind };
  if (kind === 'breaker') {
    return { name, kind, window: durationMs(rule.window ?? RULE_DEFAULTS.window) };
  }
  const scope = rule.scope ?? RULE_DEFAULTS.scope;
  const by = (rule.by ?? []).map(canonicalAttribute).join();
  if (kind === 'concurrency') return { name, kind, scope, by };
  const algorithm = rule.algorithm ?? RULE_DEFAULTS.algorithm;
  return { name, kind, scope, by, algorithm, per: durationMs(rule.per) };
}

/** Two versions of a rule share their counters, queue and breakers when this is equal. */
export function ruleIdentity(rule: Rule): string {
  return Object.values(identityFields(rule)).join('|');
}

/** The fields whose change from `before` to `after` starts the rule afresh. */
export function resettingFields(before: Rule, after: Rule): string[] {
  if (before.kind !== after.kind) return ['kind'];
  const old = identityFields(before);
  return Object.entries(identityFields(after))
    .filter(([field, value]) => old[field] !== value)
    .map(([field]) => field);
}
