import { z } from 'zod';
import { nameSchema, textSchema } from '../names';
import { eventKindSchema, timelineEventSchema } from './alerts';

export const WEBHOOK_LIMITS = { webhooks: 50, filterNames: 100, waiting: 10_000 } as const;

const names = z.array(nameSchema).max(WEBHOOK_LIMITS.filterNames);

const settingsSchema = z.strictObject({
  name: textSchema(100).trim().min(1, 'must not be empty'),
  url: textSchema(2_000)
    .trim()
    .pipe(z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' })),
  format: z.enum(['json', 'slack']),
  enabled: z.boolean(),
  /** For each of the three filters, an empty list lets everything through. */
  kinds: z.array(eventKindSchema).max(eventKindSchema.options.length),
  environments: names,
  services: names,
});

/** PATCH /api/v1/webhooks/{id} */
export const changeWebhookSchema = settingsSchema.partial();
export type ChangeWebhook = z.infer<typeof changeWebhookSchema>;

/** POST /api/v1/webhooks */
export const createWebhookSchema = changeWebhookSchema.required({ name: true, url: true });
export type CreateWebhook = z.infer<typeof createWebhookSchema>;

export const webhookSecretSchema = z.object({ id: z.string(), secret: z.string() });
export type WebhookSecret = z.infer<typeof webhookSecretSchema>;

export const webhookSchema = z.object({
  ...settingsSchema.omit({ url: true }).shape,
  id: z.string(),
  /** Of its URL. The rest is often a credential, and is never given back. */
  host: z.string(),
  waiting: z.number(),
  /** Null until something has been sent. */
  lastAttempt: z.object({ atMs: z.number(), ok: z.boolean(), outcome: z.string() }).nullable(),
});
export type Webhook = z.infer<typeof webhookSchema>;

export const deliverySchema = z.object({
  id: z.number(),
  event: timelineEventSchema,
  state: z.enum(['waiting', 'delivered', 'failed']),
  attempts: z.number(),
  /** Of the last attempt, such as "Answered 503". */
  outcome: z.string().nullable(),
  nextAttemptAtMs: z.number().nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveryPageSchema = z.object({
  items: z.array(deliverySchema),
  next: z.number().nullable(),
});
export type DeliveryPage = z.infer<typeof deliveryPageSchema>;
