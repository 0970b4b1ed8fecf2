import { durationMs, RULE_DEFAULTS, shareRatio, type BreakerRule } from '@spillway/contracts';

/** A breaker rule in numbers. What the rule leaves out is Infinity, which is never reached. */
export interface BreakerSettings {
  readonly failureRatio: number;
  readonly slowRatio: number;
  readonly slowerThanMs: number;
  readonly minimumCalls: number;
  readonly windowMs: number;
  readonly openForMs: number;
  readonly probes: number;
  readonly timeoutMs: number;
}

export function breakerSettings(rule: BreakerRule): BreakerSettings {
  return {
    failureRatio: shareRatio(rule.failureRate ?? RULE_DEFAULTS.failureRate),
    slowRatio: rule.slowRate ? shareRatio(rule.slowRate) : Infinity,
    slowerThanMs: rule.slowerThan ? durationMs(rule.slowerThan) : Infinity,
    minimumCalls: rule.minimumCalls ?? RULE_DEFAULTS.minimumCalls,
    windowMs: durationMs(rule.window ?? RULE_DEFAULTS.window),
    openForMs: durationMs(rule.openFor ?? RULE_DEFAULTS.openFor),
    probes: rule.probes ?? RULE_DEFAULTS.probes,
    timeoutMs: rule.timeout ? durationMs(rule.timeout) : Infinity,
  };
}
