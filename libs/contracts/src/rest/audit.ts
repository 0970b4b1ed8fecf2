import { z } from 'zod';
import { nameSchema, textSchema } from '../names';

export const auditEntrySchema = z.object({
  id: z.number(),
  atMs: z.number(),
  actor: z.string(),
  /** Such as `policy.saved`, `hold.placed`, `token.revoked`. */
  action: z.string(),
  environment: z.string().nullable(),
  service: z.string().nullable(),
  /** What happened, in one line. */
  summary: z.string(),
  reason: z.string().nullable(),
  revision: z.number().nullable(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** Pages run from newest to oldest; `before` takes the last page's `next`. */
export const pageQuerySchema = z.object({
  before: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

/** GET /api/v1/audit. Only admins see the entries that belong to no service. */
export const auditQuerySchema = pageQuerySchema.extend({
  environment: nameSchema.optional(),
  service: nameSchema.optional(),
  /** Text to find in actor, action, summary or reason. */
  search: textSchema(200).optional(),
  sinceMs: z.coerce.number().min(0).max(8e15).optional(),
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;

export const auditPageSchema = z.object({
  items: z.array(auditEntrySchema),
  next: z.number().nullable(),
});
export type AuditPage = z.infer<typeof auditPageSchema>;
