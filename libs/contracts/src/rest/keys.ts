import { z } from 'zod';
import { textSchema } from '../names';
import { groupSchema } from '../policy/experiment';

/**
 * Names one key of a cluster rule: by `key`, as the list of refused keys shows it, or by the values
 * of the rule's `by` attributes. A rule without `by` needs neither. It is the body of
 * POST …/rules/{name}/keys/lookup and …/keys/reset, so that no key lands in an access log.
 */
export const keySelectorSchema = z.strictObject({
  key: textSchema(200).optional(),
  attributes: z.record(textSchema(100), textSchema(10_000)).optional(),
  /** Under an experiment that changes the rule. Without it, `attributes` are assigned to one. */
  group: groupSchema.optional(),
});
export type KeySelector = z.infer<typeof keySelectorSchema>;

/** The answer of both. */
export const keyStatusSchema = z.object({
  key: z.string(),
  /** Set when the figures are those of a group of this experiment. */
  experiment: z.string().optional(),
  group: groupSchema.optional(),
  /** The most that the key can have at hand: the burst of a token bucket, else the limit. */
  capacity: z.number(),
  remaining: z.number(),
  /** Until one more unit is there; 0 when nothing is spent. */
  resetMs: z.number(),
});
export type KeyStatus = z.infer<typeof keyStatusSchema>;
