import { z } from 'zod';
import { ruleSchema } from '../policy/rule';
import { durationSchema } from '../policy/units';
import { TRACE_LIMITS } from '../wire/trace';

/** An estimate that may be off by more than this is withheld. */
export const PREVIEW_MAX_MARGIN = 0.03;

/** POST …/preview */
export const previewRequestSchema = z.strictObject({
  rule: ruleSchema.refine(({ kind }) => kind === 'rate', 'only a rate rule can be previewed'),
  /** The saved rule that this one takes the place of, when its name is changing. */
  replaces: z.string().max(100).optional(),
  range: durationSchema(1_000, TRACE_LIMITS.keptMs).default('15m'),
});
export type PreviewRequest = z.infer<typeof previewRequestSchema>;

export const previewDoubtSchema = z.enum([
  'no-traffic',
  'not-recorded',
  'short-trace',
  'thin-sample',
  'heavy-keys',
  'other-rules',
  'leases',
]);
export type PreviewDoubt = z.infer<typeof previewDoubtSchema>;

export const previewBasisSchema = z.object({
  fromMs: z.number(),
  toMs: z.number(),
  instances: z.number(),
  /** All requests in the span, whether or not the rule matches them, and those recorded. */
  requests: z.number(),
  records: z.number(),
});
export type PreviewBasis = z.infer<typeof previewBasisSchema>;

export const previewEstimateSchema = z.object({
  outcome: z.literal('estimate'),
  basis: previewBasisSchema,
  /** For a rule with `by` on sampled traffic: the keys replayed, and the share of all that they are. */
  sample: z.object({ keys: z.number(), share: z.number() }).nullable(),
  matched: z.number(),
  refused: z.number(),
  /** From 0 to 1, as is `margin`, which is 0 when every request was replayed. */
  refusedShare: z.number(),
  margin: z.number(),
  stepMs: z.number(),
  /** Requests a second. A step in which no instance reported has no point. */
  points: z.array(z.object({ atMs: z.number(), admitted: z.number(), refused: z.number() })),
  topKeys: z.array(z.object({ key: z.string(), refused: z.number() })),
  /** `peak` is the most that one counter was asked for within `per`. */
  suggestion: z.object({ peak: z.number(), limit: z.number() }),
});
export type PreviewEstimate = z.infer<typeof previewEstimateSchema>;

export const previewSchema = z.discriminatedUnion('outcome', [
  previewEstimateSchema,
  z.object({ outcome: z.literal('no-match'), basis: previewBasisSchema }),
  /** The recording cannot answer, and shadow mode can. */
  z.object({ outcome: z.literal('unknown'), doubt: previewDoubtSchema, why: z.string() }),
]);
export type Preview = z.infer<typeof previewSchema>;
