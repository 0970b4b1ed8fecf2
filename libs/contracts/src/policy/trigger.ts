import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, textSchema } from '../names';
import { durationSchema, shareSchema } from './units';

export const TRIGGER_DEFAULTS = { for: '30s', recoverAfter: '1m' } as const;

/** Up to ten minutes, so that a spell fits in the metrics that are kept by the second. */
export const spellSchema = durationSchema(1_000, 600_000);

const held = { for: spellSchema.optional().describe('How long the condition must hold.') };
const traffic = {
  resource: textSchema(LIMITS.resourceNameLength)
    .min(1)
    .optional()
    .describe("Without it: the service's inbound total."),
  ...held,
};

/** A condition on admitted calls, on the instances' health, or on a breaker. */
export const triggerSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('p99'), above: durationSchema(), ...traffic }),
  z.strictObject({ kind: z.literal('error-rate'), above: shareSchema, ...traffic }),
  z.strictObject({ kind: z.literal('qps'), above: z.number().positive(), ...traffic }),
  z.strictObject({ kind: z.literal('cpu'), above: shareSchema, ...held }),
  z.strictObject({ kind: z.literal('event-loop-delay'), above: durationSchema(), ...held }),
  z.strictObject({ kind: z.literal('breaker-open'), rule: nameSchema, ...traffic }),
]);
export type Trigger = z.infer<typeof triggerSchema>;
