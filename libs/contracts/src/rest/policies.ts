import { z } from 'zod';
import { nameSchema, reasonSchema, textSchema } from '../names';
import { LIMITS } from '../limits';
import { policyChangeSchema } from '../policy/diff';
import { policyShapeSchema } from '../policy/policy';
import { durationSchema } from '../policy/units';
import { liveStateSchema } from '../wire/live-state';

// Below, … is /api/v1/environments/{environment}/services/{service}.

/**
 * The query of every write: PUT …/policy, PUT and DELETE …/rules/{name}, and
 * POST …/revisions/{revision}/restore. Each takes `If-Match`; "0" means that no policy is saved yet.
 * For one rule, `If-Match` is stale only if that rule has changed since the revision it names.
 */
export const saveQuerySchema = z.object({
  reason: textSchema(500).optional(),
  /** Puts the change on trial for this long, in place of saving it. */
  try: durationSchema(1_000, LIMITS.trialMs).optional(),
  /** Says that the policy is kept elsewhere, as `spillway apply` does. */
  source: z.literal('apply').optional(),
});

/** Starts the summary of a revision whose `source` was `apply`. */
export const APPLIED = 'Applied';

export const saveResultSchema = z.object({
  revision: z.number(),
  /** False when no revision was made: the policy was already as sent, or the change is on trial. */
  changed: z.boolean(),
  changes: z.array(policyChangeSchema),
  trial: liveStateSchema.optional(),
});
export type SaveResult = z.infer<typeof saveResultSchema>;

export const revisionSummarySchema = z.object({
  revision: z.number(),
  author: z.string(),
  atMs: z.number(),
  reason: z.string().nullable(),
  summary: z.string(),
});
export type RevisionSummary = z.infer<typeof revisionSummarySchema>;

/** GET …/revisions, with `pageQuerySchema`. */
export const revisionPageSchema = z.object({
  items: z.array(revisionSummarySchema),
  next: z.number().nullable(),
});
export type RevisionPage = z.infer<typeof revisionPageSchema>;

/** GET …/revisions/{revision}. `changes` is against the revision before. */
export const revisionSchema = revisionSummarySchema.extend({
  policy: policyShapeSchema,
  changes: z.array(policyChangeSchema),
});
export type Revision = z.infer<typeof revisionSchema>;

/**
 * POST …/holds answers the `LiveState` that it made, which replaces any hold on the same rule and
 * resource. GET …/live lists a service's live state, and DELETE …/live/{id} ends one.
 */
export const createHoldSchema = z.strictObject({
  rule: nameSchema,
  resource: textSchema(LIMITS.resourceNameLength).min(1).optional(),
  state: z.enum(['open', 'closed']),
  reason: reasonSchema,
  for: durationSchema(1_000).optional(),
});
export type CreateHold = z.infer<typeof createHoldSchema>;
