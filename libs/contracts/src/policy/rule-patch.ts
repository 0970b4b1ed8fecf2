import { z } from 'zod';
import { nameSchema } from '../names';
import {
  breakerRuleSchema,
  limitOrAutoSchema,
  rateRuleSchema,
  ruleSchema,
  type Rule,
} from './rule';

/** A breaker has one state for all of its callers, so these cannot differ between requests. */
export const BREAKER_WIDE_FIELDS = {
  failureRate: true,
  slowRate: true,
  slowerThan: true,
  failureCount: true,
  meanLatency: true,
  eventLoopDelay: true,
  cpu: true,
  memory: true,
  minimumCalls: true,
  openFor: true,
  probes: true,
} as const;

/** The fields of a rule that a layer may replace. None of them starts the rule afresh. */
export const rulePatchSchema = z
  .strictObject({
    ...rateRuleSchema.pick({ mode: true, burst: true, queue: true, overrides: true }).shape,
    limit: limitOrAutoSchema,
    ...breakerRuleSchema.pick({ ...BREAKER_WIDE_FIELDS, timeout: true }).shape,
  })
  .partial();
export type RulePatch = z.infer<typeof rulePatchSchema>;

/** Rule name to patch. */
export const rulePatchesSchema = z.record(nameSchema, rulePatchSchema);
export type RulePatches = z.infer<typeof rulePatchesSchema>;

export function patchFor(rule: Rule, patches: RulePatches = {}): RulePatch | undefined {
  return Object.hasOwn(patches, rule.name) ? patches[rule.name] : undefined;
}

/** A layer's limit wins over the range in which the rule's own would move. */
function withPatch<R extends Rule>(rule: R, patch: RulePatch): R {
  const next = { ...rule, ...patch };
  if (typeof patch.limit !== 'number') return next;
  if (rule.kind === 'concurrency' && rule.limit === 'auto') {
    return { ...next, floor: undefined, ceiling: undefined };
  }
  if (rule.kind !== 'rate' || !rule.adapt) return next;
  const floor = Math.max(1, Math.min(rule.adapt.floor, patch.limit));
  return { ...next, adapt: { ...rule.adapt, floor } };
}

/** The very same object when no patch names the rule. */
export function patched<R extends Rule>(rule: R, patches: RulePatches | undefined): R {
  const patch = patchFor(rule, patches);
  return patch ? withPatch(rule, patch) : rule;
}

/** Why `patch` does not fit `rule`, if it does not. */
export function patchProblem(rule: Rule, patch: RulePatch): string | undefined {
  if (patch.limit === 'auto' && rule.kind === 'rate') return 'limit: a rate limit cannot be "auto"';
  const [issue] = ruleSchema.safeParse(withPatch(rule, patch)).error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys') return `a ${rule.kind} rule has no "${issue.keys[0]}"`;
  return issue && `${issue.path.join('.')}: ${issue.message}`;
}
