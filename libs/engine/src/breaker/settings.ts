import { durationMs, RULE_DEFAULTS, shareRatio, type BreakerRule } from '@spillway/contracts';
import { thresholdsOf, type Thresholds } from '../adaptive/health';

/** A breaker rule in numbers. What the rule leaves out is Infinity, which is never reached. */
export interface BreakerSettings {
  readonly failureRatio: number;
  readonly slowRatio: number;
  readonly slowerThanMs: number;
  readonly failureCount: number;
  /** The calls that must have ended before `failureCount` opens it. */
  readonly minimumForCount: number;
  readonly meanLatencyMs: number;
  readonly vitals: Thresholds;
  readonly minimumCalls: number;
  readonly windowMs: number;
  readonly openForMs: number;
  readonly probes: number;
  readonly timeoutMs: number;
}

export function breakerSettings(rule: BreakerRule): BreakerSettings {
  const failureRate = rule.failureRate ?? (rule.failureCount ? '' : RULE_DEFAULTS.failureRate);
  return {
    failureRatio: failureRate ? shareRatio(failureRate) : Infinity,
    failureCount: rule.failureCount ?? Infinity,
    minimumForCount: rule.minimumCalls ?? 1,
    meanLatencyMs: rule.meanLatency ? durationMs(rule.meanLatency) : Infinity,
    vitals: thresholdsOf(rule),
    slowRatio: rule.slowRate ? shareRatio(rule.slowRate) : Infinity,
    slowerThanMs: rule.slowerThan ? durationMs(rule.slowerThan) : Infinity,
    minimumCalls: rule.minimumCalls ?? RULE_DEFAULTS.minimumCalls,
    windowMs: durationMs(rule.window ?? RULE_DEFAULTS.window),
    openForMs: durationMs(rule.openFor ?? RULE_DEFAULTS.openFor),
    probes: rule.probes ?? RULE_DEFAULTS.probes,
    timeoutMs: rule.timeout ? durationMs(rule.timeout) : Infinity,
  };
}
