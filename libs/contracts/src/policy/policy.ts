import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema } from '../names';
import { listOf } from './match';
import { ruleSchema, type Rule } from './rule';

export const policyShapeSchema = z.strictObject({
  version: z.literal(1, 'must be 1').optional(),
  service: nameSchema.optional(),
  rules: z.array(ruleSchema).optional(),
});

export type Policy = z.infer<typeof policyShapeSchema>;

function overrideValues(rule: Rule): number {
  if (!('overrides' in rule)) return 0;
  return (rule.overrides ?? [])
    .flatMap((override) => Object.values(override.match))
    .reduce<number>((total, values) => total + listOf(values).length, 0);
}

export const policySchema = policyShapeSchema.superRefine(({ rules = [] }, context) => {
  const refuse = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  const names = new Set<string>();
  for (const [index, { name }] of rules.entries()) {
    if (names.has(name)) refuse(['rules', index, 'name'], `another rule is named "${name}"`);
    names.add(name);
  }
  const values = rules.reduce((total, rule) => total + overrideValues(rule), 0);
  if (values > LIMITS.overrideValues) {
    refuse(['rules'], `${values} override values are past the limit of ${LIMITS.overrideValues}`);
  }
});
