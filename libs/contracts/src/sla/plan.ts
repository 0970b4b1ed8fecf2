import { canonicalJson } from '../canonical-json';
import type { Match } from '../policy/match';
import type { Policy } from '../policy/policy';
import type { BreakerRule, Rule } from '../policy/rule';
import { patched } from '../policy/rule-patch';
import type { Sla, SlaTemplate, SlaTerms } from '../policy/sla';
import type { Trigger } from '../policy/trigger';
import { durationMs } from '../policy/units';
import { allowedBadShare, BURN_ALERTS } from './budget';
import { slaTerms } from './templates';

/** Below this, chance alone would fill the slots of a service with little traffic. */
const MIN_CONCURRENCY = 10;

const BREAKERS = {
  high: { failureRate: '30%', minimumCalls: 10, openFor: '10s' },
  medium: { failureRate: '50%', minimumCalls: 20, openFor: '5s' },
  low: { failureRate: '80%', minimumCalls: 50, openFor: '5s' },
} satisfies Record<SlaTerms['faultTolerance'], Partial<BreakerRule>>;

/** What a declaration comes to. */
export interface SlaPlan {
  rules: Rule[];
  /** The level that a breach activates, and the triggers that it gets for that. */
  breach: { level: number; triggers: Trigger[] } | undefined;
}

export const isSlaRule = (name: string): boolean => name.startsWith('sla.');

/** 1.1 × 100 is a little over 110 in binary, and must not become 111. */
const roundUp = (value: number): number => Math.ceil(Number(value.toPrecision(12)));

/** The calls that a breaker of the policy's own already guards. */
function guarded(rules: readonly Rule[]): Match[] {
  return rules
    .filter(
      ({ kind, mode = 'enforce', except }) => kind === 'breaker' && mode === 'enforce' && !except,
    )
    .map(({ match = {} }) => (Object.keys(match).length > 0 ? match : { direction: 'outbound' }));
}

function rulesFor(sla: Sla, terms: SlaTerms, own: readonly Rule[]): Rule[] {
  const { burstMultiple, p99, faultTolerance } = terms;
  const mode = sla.mode === 'shadow' ? { mode: sla.mode } : {};
  const inbound = { match: { direction: 'inbound' }, scope: 'cluster', ...mode } as const;
  const limit = roundUp(Math.max(sla.peakQps, burstMultiple * sla.dailyQps));
  const except = guarded(own);
  return [
    {
      name: 'sla.rate',
      kind: 'rate',
      description: `The peak of ${sla.peakQps} or ${burstMultiple}× the daily ${sla.dailyQps}, whichever is more.`,
      ...inbound,
      limit,
      per: '1s',
    },
    {
      name: 'sla.concurrency',
      kind: 'concurrency',
      // Little's law: calls in flight = calls a second × seconds a call.
      description: `Room for ${limit} calls a second that each take ${p99}, and at least ${MIN_CONCURRENCY}.`,
      ...inbound,
      limit: Math.max(MIN_CONCURRENCY, roundUp((limit * durationMs(p99)) / 1_000)),
    },
    {
      name: 'sla.breaker',
      kind: 'breaker',
      description: `For ${faultTolerance} fault tolerance, on each dependency without a breaker of its own.`,
      match: { direction: 'outbound' },
      ...(except.length > 0 && { except }),
      ...mode,
      ...BREAKERS[faultTolerance],
    },
  ];
}

function breachFor(terms: SlaTerms): SlaPlan['breach'] {
  if (terms.onBreach === 'alert') return undefined;
  // A few errors are what the budget is for. Only a fast burn is worth degrading the service.
  const percent = Math.min(50, 100 * BURN_ALERTS[0].above * allowedBadShare(terms));
  return {
    level: Number(terms.onBreach.at(-1)),
    triggers: [
      { kind: 'p99', above: terms.p99, for: terms.breachFor },
      { kind: 'error-rate', above: `${Number(percent.toPrecision(4))}%`, for: terms.breachFor },
    ],
  };
}

/** `own` are the policy's rules. */
export function planSla(sla: Sla, terms: SlaTerms, own: readonly Rule[] = []): SlaPlan {
  return {
    rules: rulesFor(sla, terms, own).map((rule) => patched(rule, sla.overrides?.rules)),
    breach: breachFor(terms),
  };
}

const stated = new WeakMap<Policy, readonly Rule[]>();

/** The rules that the SLA generates and then the policy's own: what later layers patch. */
export function statedRules(policy: Policy): readonly Rule[] {
  const { sla, rules = [] } = policy;
  const terms = sla && slaTerms(sla);
  if (!terms) return rules;
  if (!stated.has(policy)) stated.set(policy, [...planSla(sla, terms, rules).rules, ...rules]);
  return stated.get(policy)!;
}

/**
 * The policy as it runs and is pushed. Its SLA has every term among its overrides, so that no reader
 * needs the template, and the preset that a breach activates has the SLA's triggers.
 */
export function withTemplate(policy: Policy, template?: Pick<SlaTemplate, 'terms'>): Policy {
  const { sla } = policy;
  const terms = sla && slaTerms(sla, template);
  if (!terms) return policy;
  const whole = { ...policy, sla: { ...sla, overrides: { ...sla.overrides, ...terms } } };
  const breach = sla.mode === 'shadow' ? undefined : breachFor(terms);
  if (!breach || !policy.presets) return whole;
  const presets = policy.presets.map((preset) => {
    if (preset.level !== breach.level) return preset;
    const own = preset.triggers ?? [];
    const known = new Set(own.map((trigger) => canonicalJson(trigger)));
    const added = breach.triggers.filter((trigger) => !known.has(canonicalJson(trigger)));
    return { ...preset, triggers: [...own, ...added] };
  });
  return { ...whole, presets };
}
