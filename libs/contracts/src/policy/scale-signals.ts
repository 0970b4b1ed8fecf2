import { z } from 'zod';
import { spellSchema } from './trigger';

export const SCALE_SIGNAL_DEFAULTS = { up: '30s', down: '60s' } as const;

const qps = z.number().positive().describe('Inbound requests a second, across the fleet.');
const held = { for: spellSchema.optional().describe('How long the traffic must stay there.') };

/** When webhooks are told to add or remove capacity. Only the control plane reads it. */
export const scaleSignalsSchema = z
  .strictObject({
    up: z.strictObject({ above: qps, ...held }).optional(),
    down: z.strictObject({ below: qps, ...held }).optional(),
  })
  .refine(({ up, down }) => !up || !down || down.below <= up.above, {
    path: ['down', 'below'],
    error: 'must not be more than up.above, or both signals would hold at once',
  });
export type ScaleSignals = z.infer<typeof scaleSignalsSchema>;
