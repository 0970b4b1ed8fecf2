import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, textSchema } from '../names';
import { adaptSchema, ADAPTIVE_DEFAULTS, vitalsShape } from './adaptive';
import { envoyTermsSchema } from './envoy-terms';
import { attributeNameSchema, matchesSchema, matchSchema, narrowMatchSchema } from './match';
import { durationSchema, shareSchema } from './units';

export const ALGORITHMS = [
  'token-bucket',
  'leaky-bucket',
  'fixed-window',
  'sliding-window',
] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

/** What an absent field means. A stored policy holds only what its author wrote. */
export const RULE_DEFAULTS = {
  mode: 'enforce',
  algorithm: 'token-bucket',
  scope: 'instance',
  onMissing: 'ip',
  onStoreFailure: 'share',
  queueSize: 100,
  failureRate: '50%',
  minimumCalls: 20,
  window: '10s',
  openFor: '5s',
  probes: 3,
} as const;

const count = z.int().min(0).max(1e12);

export const limitOrAutoSchema = z.union(
  [
    count,
    z
      .string()
      .regex(/^auto$/i, 'must be a whole number or "auto"')
      .toLowerCase()
      .pipe(z.literal('auto')),
  ],
  'must be a whole number or "auto"',
);

const everyRule = {
  description: textSchema(500).optional(),
  match: matchSchema.optional(),
  except: matchesSchema.optional().describe('Requests that the rule leaves alone.'),
  mode: z.enum(['enforce', 'shadow', 'off']).optional(),
};

const everyLimit = {
  by: z.array(attributeNameSchema).max(8).optional().describe('One counter for each key.'),
  onMissing: z
    .enum(['ip', 'shared', 'skip', 'refuse'])
    .optional()
    .describe('What happens to a request that lacks an attribute of `by`.'),
  scope: z.enum(['instance', 'cluster']).optional(),
  exact: z.boolean().optional().describe('Lease only what each request needs.'),
  onStoreFailure: z.enum(['share', 'allow', 'refuse']).optional(),
  queue: z
    .strictObject({
      maxWait: durationSchema(1, 3_600_000),
      size: z.int().min(1).max(LIMITS.queueSize).optional(),
    })
    .optional(),
};

export const rateRuleSchema = z.strictObject({
  name: nameSchema,
  kind: z.literal('rate'),
  ...everyRule,
  algorithm: z.enum(ALGORITHMS).optional(),
  limit: count,
  per: durationSchema(LIMITS.minWindowMs),
  burst: count.min(1).optional(),
  warmUp: durationSchema(1_000, 3_600_000)
    .optional()
    .describe('From cold, the limit rises from a third to the whole over this much use.'),
  adapt: adaptSchema.optional(),
  ...everyLimit,
  overrides: z
    .array(
      z.strictObject({ match: narrowMatchSchema, limit: count, burst: count.min(1).optional() }),
    )
    .optional()
    .describe('Other limits for some requests. The first that matches wins.'),
  envoy: envoyTermsSchema.optional(),
});

export const concurrencyRuleSchema = z.strictObject({
  name: nameSchema,
  kind: z.literal('concurrency'),
  ...everyRule,
  limit: limitOrAutoSchema.describe('`auto` finds it from latency.'),
  floor: count.min(1).optional().describe('With `limit: auto`: the lowest that it goes.'),
  ceiling: count.min(1).optional().describe('With `limit: auto`: the highest that it goes.'),
  ...everyLimit,
  overrides: z.array(z.strictObject({ match: narrowMatchSchema, limit: count })).optional(),
});

export const breakerRuleSchema = z.strictObject({
  name: nameSchema,
  kind: z.literal('breaker'),
  ...everyRule,
  failureRate: shareSchema.optional().describe('Opens at or above this share of failed calls.'),
  slowRate: shareSchema.optional().describe('Opens at or above this share of slow calls.'),
  slowerThan: durationSchema().optional(),
  failureCount: count.min(1).optional().describe('Opens at or above this many failed calls.'),
  meanLatency: durationSchema().optional().describe('Opens above this mean latency.'),
  ...vitalsShape,
  minimumCalls: count.min(1).optional(),
  window: durationSchema(LIMITS.minWindowMs).optional(),
  openFor: durationSchema().optional(),
  probes: z.int().min(1).max(1_000).optional(),
  timeout: durationSchema(1, 86_400_000).optional(),
  scope: z.literal('instance', 'a breaker belongs to one instance').optional(),
});

export const accessRuleSchema = z.strictObject({
  name: nameSchema,
  kind: z.literal('access'),
  ...everyRule,
  action: z.enum(['deny', 'allow']),
  only: matchesSchema.optional().describe('With `allow`: the requests that may pass.'),
});

export const overloadRuleSchema = z.strictObject({
  name: nameSchema,
  kind: z.literal('overload'),
  ...everyRule,
  ...vitalsShape,
});

export const ruleShapeSchema = z.discriminatedUnion('kind', [
  rateRuleSchema,
  concurrencyRuleSchema,
  breakerRuleSchema,
  accessRuleSchema,
  overloadRuleSchema,
]);

export type RateRule = z.infer<typeof rateRuleSchema>;
export type ConcurrencyRule = z.infer<typeof concurrencyRuleSchema>;
export type BreakerRule = z.infer<typeof breakerRuleSchema>;
export type AccessRule = z.infer<typeof accessRuleSchema>;
export type OverloadRule = z.infer<typeof overloadRuleSchema>;
export type LimitRule = RateRule | ConcurrencyRule;
export type Rule = z.infer<typeof ruleShapeSchema>;
export type RuleKind = Rule['kind'];

export function isLimitRule(rule: Rule): rule is LimitRule {
  return rule.kind === 'rate' || rule.kind === 'concurrency';
}

/** The most that a limit ever is. */
export function ceilingOf(rule: { limit: number | 'auto'; ceiling?: number }): number {
  return rule.limit === 'auto' ? (rule.ceiling ?? ADAPTIVE_DEFAULTS.ceiling) : rule.limit;
}

/** Fields that are each valid and cannot stand together, as [field, why]. */
export function ruleConflicts(rule: Rule): [field: string, message: string][] {
  const conflicts: [string, string][] = [];
  const refuse = (when: unknown, field: string, message: string): void => {
    if (when) conflicts.push([field, message]);
  };
  if (rule.kind === 'access') {
    refuse(rule.action === 'allow' && !rule.only, 'only', 'is required with "action: allow"');
    refuse(rule.action === 'deny' && rule.only, 'only', 'belongs to "action: allow"; use "except"');
  } else if (rule.kind === 'breaker') {
    refuse(rule.slowRate && !rule.slowerThan, 'slowerThan', 'is required with "slowRate"');
    refuse(rule.slowerThan && !rule.slowRate, 'slowRate', 'is required with "slowerThan"');
  } else if (rule.kind !== 'overload') {
    refuse(rule.overrides?.length && !rule.by?.length, 'overrides', 'need a rule with "by"');
  }
  if (rule.kind === 'concurrency' && rule.limit === 'auto') {
    const why = 'does not go with "limit: auto", which finds the capacity of one whole instance';
    refuse(rule.by?.length, 'by', why);
    refuse(rule.scope === 'cluster', 'scope', `"cluster" ${why}`);
    refuse(
      (rule.floor ?? 0) > ceilingOf(rule),
      'floor',
      `is above the ceiling of ${ceilingOf(rule)}`,
    );
  } else if (rule.kind === 'concurrency') {
    refuse(rule.floor, 'floor', 'belongs to "limit: auto"');
    refuse(rule.ceiling, 'ceiling', 'belongs to "limit: auto"');
  } else if (rule.kind === 'rate' && rule.adapt && rule.limit > 0) {
    refuse(
      rule.adapt.floor > rule.limit,
      'adapt',
      'its floor is above "limit", which is the ceiling',
    );
  }
  if (rule.kind === 'rate' && !rule.algorithm?.endsWith('window')) {
    // A bucket drains at one rate, so a caller who could choose it would empty the bucket at will.
    const chosen = rule.overrides
      ?.flatMap(({ match }) => Object.keys(match))
      .find((name) => /^(path|method|resource|query\..*)$/.test(name) && !rule.by?.includes(name));
    const advice = `add "${chosen}" to "by", or give those requests a rule of their own`;
    refuse(chosen, 'overrides', `would drain one key's bucket at two rates; ${advice}`);
  }
  if (rule.kind === 'rate' && (rule.algorithm ?? RULE_DEFAULTS.algorithm) !== 'token-bucket') {
    const message = `only a token bucket has a burst, and this is a ${rule.algorithm}`;
    refuse(rule.burst, 'burst', message);
    refuse(
      rule.overrides?.some((override) => override.burst),
      'overrides',
      message,
    );
  }
  return conflicts;
}

export const ruleSchema = ruleShapeSchema.superRefine((rule, context) => {
  for (const [field, message] of ruleConflicts(rule)) {
    context.addIssue({ code: 'custom', path: [field], message });
  }
});
