import { z } from 'zod';
import { shareSchema } from './units';

export const GUARDRAIL_DEFAULTS = {
  halt: true,
  errors: '0.1%',
  refusals: '5%',
  latency: '25%',
} as const;

/** The least harm that matters. Smaller differences never halt an experiment, however certain. */
export const guardrailsSchema = z.strictObject({
  halt: z.boolean().optional().describe('False: harm is shown, but nothing is halted.'),
  errors: shareSchema.optional().describe('Extra share of calls that may fail.'),
  refusals: shareSchema.optional().describe('Extra share of requests that may be refused.'),
  latency: shareSchema.optional().describe("How far P50 and P99 may exceed the control's."),
});
export type Guardrails = z.infer<typeof guardrailsSchema>;
