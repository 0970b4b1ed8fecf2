import { z } from 'zod';
import { nameSchema, textSchema } from '../names';
import { rulePatchesSchema } from './rule-patch';
import { spellSchema } from './trigger';
import { durationSchema, shareRatio, shareSchema } from './units';

export const FAULT_TOLERANCES = ['high', 'medium', 'low'] as const;
export const BREACH_ACTIONS = ['alert', 'level-1', 'level-2', 'level-3'] as const;

/** What a template promises, and how the promise is defended. */
export const slaTermsSchema = z.strictObject({
  p99: durationSchema(1, 600_000).describe('The target for inbound calls.'),
  availability: shareSchema
    .refine(
      (text) => shareRatio(text) >= 0.5 && shareRatio(text) < 0.9999991,
      'must be from 50% to 99.9999%, since 100% would leave no error budget',
    )
    .describe('The share of inbound calls that neither fail nor get a 503.'),
  burstMultiple: z.number().min(1).max(100).describe('Times the daily traffic that is admitted.'),
  faultTolerance: z
    .enum(FAULT_TOLERANCES)
    .describe('The higher, the sooner a failing dependency is cut off.'),
  onBreach: z.enum(BREACH_ACTIONS).describe('A level is activated in addition to the alert.'),
  breachFor: spellSchema.describe('How long a target must be missed to be breached.'),
});
export type SlaTerms = z.infer<typeof slaTermsSchema>;
export const SLA_TERMS = slaTermsSchema.keyof().options;

export const templateVersionSchema = z.int().min(1).max(1e9);

/** One version of a template. It never changes: an edit makes the next version. */
export const slaTemplateSchema = z.object({
  name: nameSchema,
  version: templateVersionSchema,
  description: textSchema(500),
  terms: slaTermsSchema,
});
export type SlaTemplate = z.infer<typeof slaTemplateSchema>;

const qps = z.number().positive().max(1e7);

/** What a service declares. */
export const slaSchema = z.strictObject({
  template: nameSchema,
  templateVersion: templateVersionSchema
    .optional()
    .describe('Without it: the version that the service is on, or else the newest.'),
  dailyQps: qps.describe('Inbound calls a second on an ordinary day, across the fleet.'),
  peakQps: qps.describe('The most that the service is meant to serve.'),
  mode: z
    .enum(['enforce', 'shadow'])
    .optional()
    .describe('In shadow the generated rules refuse nothing, and a breach activates no level.'),
  overrides: slaTermsSchema
    .partial()
    .extend({ rules: rulePatchesSchema.optional() })
    .optional()
    .describe("Terms that replace the template's, and patches to the generated rules."),
});
export type Sla = z.infer<typeof slaSchema>;
