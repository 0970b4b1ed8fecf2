import { z } from 'zod';
import { LIMITS } from '../limits';
import { textSchema } from '../names';
import { groupSchema } from '../policy/experiment';
import { attributeNameSchema } from '../policy/match';
import { directionSchema } from '../wire/report';

/** POST …/explain */
export const explainRequestSchema = z.strictObject({
  resource: textSchema(LIMITS.resourceNameLength).min(1),
  attributes: z
    .record(attributeNameSchema, z.union([textSchema(10_000), z.number(), z.boolean()]))
    .default({}),
  cost: z.number().min(0).max(1e12).default(1),
  direction: directionSchema.default('inbound'),
});
export type ExplainRequest = z.infer<typeof explainRequestSchema>;

export const ruleLayerSchema = z.object({
  layer: z.enum(['sla', 'policy', 'schedule', 'trial', 'experiment', 'preset', 'shadow', 'hold']),
  name: z.string().optional(),
});
export type RuleLayer = z.infer<typeof ruleLayerSchema>;

export const explainedRuleSchema = z.object({
  rule: z.string(),
  kind: z.string(),
  /** `unknown`: it depends on state that the server cannot read, such as an instance's own counter. */
  verdict: z.enum(['passes', 'refuses', 'shadowed', 'waits', 'unknown']),
  why: z.string(),
  /** Those that made the rule what it is for this request. Each overrules the ones before it. */
  layers: z.array(ruleLayerSchema),
  /** For a counter that an experiment's group has to itself. */
  group: groupSchema.or(z.literal('outside')).optional(),
  key: z.string().optional(),
  limit: z.number().optional(),
  per: z.string().optional(),
  /** Before this request, where the counter is the fleet's. */
  remaining: z.number().optional(),
});
export type ExplainedRule = z.infer<typeof explainedRuleSchema>;

export const explanationSchema = z.object({
  revision: z.number(),
  level: z.number(),
  preset: z.string().nullable(),
  groups: z.record(z.string(), groupSchema),
  decision: z.object({
    allowed: z.boolean(),
    /** False when the request is allowed unless a rule whose verdict is unknown refuses it. */
    certain: z.boolean(),
    rule: z.string().optional(),
    reason: z.string().optional(),
    status: z.number().optional(),
  }),
  /** In the order in which they decide. */
  rules: z.array(explainedRuleSchema),
  /** Rules that one condition, an exception or their mode keeps from applying. */
  near: z.array(z.object({ rule: z.string(), why: z.string() })),
});
export type Explanation = z.infer<typeof explanationSchema>;

/** Such as `policy, then preset level-1`. */
function describeLayers(layers: readonly RuleLayer[]): string {
  const words = { sla: 'SLA', shadow: 'shadow switch' } as Partial<Record<string, string>>;
  return layers
    .map(({ layer, name }) => [words[layer] ?? layer, name].filter(Boolean).join(' '))
    .join(', then ');
}

/** A rule's numbers and where they come from, as screens and commands say them. */
export function factsOf({ limit, per, group, key, remaining, layers }: ExplainedRule): string[] {
  return [
    limit !== undefined && `limit ${limit} ${per ? `per ${per}` : 'at once'}`,
    group && `counter of the ${group} group`,
    key !== undefined && `key ${key}`,
    remaining !== undefined && `${remaining} left`,
    `set by ${describeLayers(layers)}`,
  ].filter((fact) => typeof fact === 'string');
}

export function circumstancesOf({ revision, level, preset, groups }: Explanation): string[] {
  return [
    `Revision ${revision}`,
    `level ${level}${preset ? ` (${preset})` : ''}`,
    ...Object.entries(groups).map(([name, group]) => `${group} group of ${name}`),
  ];
}

export function describeDecision({ decision }: Explanation): string {
  if (!decision.allowed) return `Refused by ${decision.rule}, with HTTP ${decision.status}`;
  return decision.certain ? 'Admitted' : 'Admitted, unless a rule marked unknown refuses it';
}

/** Reads `name=value` pairs. Throws an error that names the first one that is not. */
export function parseAttributes(pairs: readonly string[]): Record<string, string> {
  const entries = pairs.flatMap((pair): [string, string][] => {
    if (pair.trim() === '') return [];
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name?.trim()) throw new Error(`"${pair.trim()}" is not name=value, such as user=ada`);
    return [[name.trim(), value!.trim()]];
  });
  return Object.fromEntries(entries);
}
