import { z } from 'zod';
import { featureValueSchema } from '../policy/feature';

const attributesSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.null()], 'must be text, a number, true or false'),
);

/** POST …/check. Many languages write a field that was never set as null. */
export const checkRequestSchema = z.strictObject({
  resource: z.string().min(1, 'must not be empty'),
  attributes: attributesSchema.nullish(),
  cost: z.number().min(0).nullish().describe('The units that rate rules charge. 1 unless given.'),
});
export type CheckRequest = z.infer<typeof checkRequestSchema>;

export const checkAnswerSchema = z.object({
  allowed: z.boolean(),
  rule: z.string().optional().describe('The rule that refused, or else the tightest rate rule.'),
  reason: z.string().optional().describe('When refused: `rate`, `access` or `degraded`.'),
  remaining: z.number().optional(),
  retryAfterMs: z.number().optional(),
  limit: z.number().optional(),
  perMs: z.number().optional(),
  resetMs: z.number().optional(),
});

/** POST …/features */
export const featuresRequestSchema = z.strictObject({ attributes: attributesSchema.nullish() });

export const featuresAnswerSchema = z.object({
  level: z.number().describe('The degradation level in force; 0 is normal.'),
  features: z.record(z.string(), featureValueSchema),
});
export type FeaturesAnswer = z.infer<typeof featuresAnswerSchema>;
