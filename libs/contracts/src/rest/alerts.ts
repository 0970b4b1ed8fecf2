import { z } from 'zod';
import { nameSchema } from '../names';
import { pageQuerySchema } from './audit';

export const alertKindSchema = z.enum(['burn-rate', 'p99', 'breaker', 'stale-rules', 'level']);
export type AlertKind = z.infer<typeof alertKindSchema>;

export const eventKindSchema = z.enum([...alertKindSchema.options, 'change', 'scale']);
export type EventKind = z.infer<typeof eventKindSchema>;

const alertNameSchema = z.object({
  /** Names the alert within its service. Its firing and its resolution carry the same key. */
  key: z.string(),
  severity: z.enum(['critical', 'warning']),
});
export type Severity = z.infer<typeof alertNameSchema>['severity'];

/** GET /api/v1/environments/{environment}/alerts answers a list of these, worst first. */
export const alertSchema = alertNameSchema.extend({
  service: z.string(),
  kind: alertKindSchema,
  summary: z.string(),
  sinceMs: z.number(),
  /** `clearing`: the condition has ended, but not yet for long enough. */
  state: z.enum(['firing', 'clearing', 'no-data']),
});
export type Alert = z.infer<typeof alertSchema>;

export const alertsQuerySchema = z.object({ service: nameSchema.optional() });
export type AlertsQuery = z.infer<typeof alertsQuerySchema>;

/** One thing that happened: an entry of the timeline, and the `data` of a webhook. */
export const timelineEventSchema = z.object({
  id: z.number(),
  atMs: z.number(),
  kind: z.enum([...eventKindSchema.options, 'test']),
  /** `alert.fired`, `alert.resolved`, `scale.up`, `scale.down`, or an action of the audit log. */
  type: z.string(),
  environment: z.string().nullable(),
  service: z.string().nullable(),
  actor: z.string(),
  summary: z.string(),
  reason: z.string().nullable(),
  revision: z.number().nullable(),
  /** The alert that this fires or resolves. */
  alert: alertNameSchema.extend({ state: z.enum(['firing', 'resolved']) }).nullable(),
});
export type TimelineEvent = z.infer<typeof timelineEventSchema>;

/** GET /api/v1/environments/{environment}/timeline */
export const timelineQuerySchema = pageQuerySchema.extend({
  ...alertsQuerySchema.shape,
  kinds: z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(eventKindSchema).max(eventKindSchema.options.length))
    .optional()
    .describe('Separated by commas.'),
});
export type TimelineQuery = z.infer<typeof timelineQuerySchema>;

export const timelinePageSchema = z.object({
  items: z.array(timelineEventSchema),
  next: z.number().nullable(),
});
export type TimelinePage = z.infer<typeof timelinePageSchema>;
