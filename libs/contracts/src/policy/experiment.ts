import { z } from 'zod';
import { nameSchema, textSchema } from '../names';
import { featureSchema } from './feature';
import { guardrailsSchema } from './guardrails';
import { attributeNameSchema, matchesSchema, matchSchema } from './match';
import { rulePatchesSchema } from './rule-patch';
import { shareFromZeroSchema } from './units';

export const GROUPS = ['control', 'treatment'] as const;
export const groupSchema = z.enum(GROUPS);
export type Group = z.infer<typeof groupSchema>;

export const EXPERIMENT_DEFAULTS = { by: ['user'] } as const;

/** Other rules or feature values for a share of traffic. It runs once it is saved. */
export const experimentSchema = z.strictObject({
  name: nameSchema,
  description: textSchema(500).optional(),
  share: shareFromZeroSchema.describe("The treatment group's share. At 0% it has only `force`."),
  by: z
    .array(attributeNameSchema)
    .min(1)
    .max(8)
    .optional()
    .describe('What a request is assigned by; `user` unless given.'),
  match: matchSchema.optional().describe('The requests that take part.'),
  version: z
    .string('must be text: put it in quotes')
    .pipe(textSchema(200).min(1))
    .optional()
    .describe('Only instances with this `version` label take part.'),
  force: z
    .strictObject({ control: matchesSchema.optional(), treatment: matchesSchema.optional() })
    .optional()
    .describe('Requests that are put in a group whatever the share. `control` wins.'),
  rules: rulePatchesSchema.optional().describe('For the treatment group only.'),
  features: z.record(nameSchema, featureSchema).optional(),
  guardrails: guardrailsSchema.optional(),
});
export type Experiment = z.infer<typeof experimentSchema>;

export const baggageSchema = z.strictObject({
  trust: matchesSchema.describe("The callers whose `baggage` header may name a request's groups."),
});
export type BaggageSettings = z.infer<typeof baggageSchema>;
