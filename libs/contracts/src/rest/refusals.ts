import { z } from 'zod';
import { textSchema } from '../names';

export const REFUSALS_KEPT_MS = 7 * 86_400_000;

const timeMs = z.int().min(0).max(8e15);

/** POST …/refusals/search. It is a body, so that no key lands in an access log. */
export const refusalSearchSchema = z.strictObject({
  /** A key as the log shows it, or the value that it was made from. */
  key: textSchema(10_000).optional(),
  rule: textSchema(200).optional(),
  fromMs: timeMs.optional(),
  toMs: timeMs.optional(),
  /** The last page's `next`. */
  before: z.tuple([timeMs, z.int().min(0)]).optional(),
  limit: z.int().min(1).max(200).default(50),
});
export type RefusalSearch = z.infer<typeof refusalSearchSchema>;

/** One key's refusals by one revision of one rule, within one minute. */
export const loggedRefusalSchema = z.object({
  id: z.number(),
  firstMs: z.number(),
  lastMs: z.number(),
  count: z.number(),
  key: z.string(),
  rule: z.string(),
  reason: z.string(),
  revision: z.number(),
  /** Both are those of the first refusal. */
  resource: z.string(),
  instance: z.string(),
  otherInstances: z.boolean(),
});
export type LoggedRefusal = z.infer<typeof loggedRefusalSchema>;

export const refusalPageSchema = z.object({
  items: z.array(loggedRefusalSchema),
  next: z.tuple([z.number(), z.number()]).nullable(),
  /** Refusals in the span, of any key and rule, for which the log had no room. */
  dropped: z.number(),
});
export type RefusalPage = z.infer<typeof refusalPageSchema>;
