import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, textSchema } from '../names';
import { slaSchema, slaTemplateSchema, slaTermsSchema, templateVersionSchema } from '../policy/sla';
import { tallySchema } from '../sla/budget';

export const MAX_SLA_TEMPLATES = 100;

/** The windows whose burn rate is shown. */
export const BURN_WINDOWS = ['5m', '1h', '6h'] as const;

/** Figures are null where there were no calls. Shares run from 0 to 1. */
export const slaStandingSchema = z.object({
  /** `missed`: a target over 30 days. `at-risk`: both hold, but not at the present pace. */
  state: z.enum(['missed', 'at-risk', 'met', 'no-data']),
  /** The next four are over the last 30 days. */
  calls: tallySchema,
  availability: z.number().nullable(),
  /** The share of calls within the P99 target. The target is met at 0.99. */
  withinP99: z.number().nullable(),
  budgetLeft: z.number().nullable(),
  burnRates: z.record(z.enum(BURN_WINDOWS), z.number().nullable()),
});
export type SlaStanding = z.infer<typeof slaStandingSchema>;

export const declaredSlaSchema = z.object({
  service: z.string(),
  sla: slaSchema,
  /** The version that the service is on, and the number of the newest. */
  template: slaTemplateSchema,
  newestVersion: z.number(),
  /** After the service's overrides. */
  terms: slaTermsSchema,
  standing: slaStandingSchema,
});
export type DeclaredSla = z.infer<typeof declaredSlaSchema>;

/** GET /api/v1/environments/{environment}/sla */
export const slaOverviewSchema = z.object({
  atMs: z.number(),
  declared: z.array(declaredSlaSchema),
  undeclared: z.array(z.string()),
});
export type SlaOverview = z.infer<typeof slaOverviewSchema>;

/** PUT /api/v1/sla-templates/{name}. It takes `If-Match` with the version that was edited. */
export const saveTemplateSchema = z.strictObject({
  description: textSchema(500).default(''),
  terms: slaTermsSchema,
});
export type SaveTemplate = z.infer<typeof saveTemplateSchema>;

/** GET /api/v1/environments/{environment}/sla/templates/{name}/services */
export const templateUserSchema = z.object({
  service: z.string(),
  sla: slaSchema,
  /** The version that the service is on. */
  template: slaTemplateSchema,
  /** The levels for which it has a preset. */
  levels: z.array(z.number()),
});
export type TemplateUser = z.infer<typeof templateUserSchema>;

/** POST /api/v1/environments/{environment}/sla/templates/{name}/move */
export const moveServicesSchema = z.strictObject({
  version: templateVersionSchema,
  services: z.array(nameSchema).min(1).max(LIMITS.servicesAtOnce),
  reason: textSchema(500).optional(),
});
export type MoveServices = z.infer<typeof moveServicesSchema>;

export const movedServiceSchema = z.object({
  service: z.string(),
  revision: z.number(),
  changed: z.boolean(),
});
export type MovedService = z.infer<typeof movedServiceSchema>;
