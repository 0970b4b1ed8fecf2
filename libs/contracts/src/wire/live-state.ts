import { z } from 'zod';
import { trialSchema } from '../policy/trial';
import { injectionSchema } from './drill';

export const breakerHoldSchema = z.object({
  rule: z.string(),
  /** Absent: every resource that the rule matches. */
  resource: z.string().optional(),
  state: z.enum(['open', 'closed']),
});
export type BreakerHold = z.infer<typeof breakerHoldSchema>;

/** What one piece of live state changes. */
export const livePatchSchema = z.object({
  hold: breakerHoldSchema.optional(),
  /** The level decides what is in force, so renaming a preset in an incident changes nothing. */
  degradation: z
    .object({
      preset: z.string(),
      level: z.int().min(0),
      /** True when a trigger activated it, and a calm spell will end it. */
      automatic: z.boolean(),
    })
    .optional(),
  /** While it stands, the experiment is not running: every request is as in `control`. */
  experiment: z.object({ name: z.string(), state: z.enum(['paused', 'halted']) }).optional(),
  trial: trialSchema.optional(),
  drill: injectionSchema.optional(),
  /** While it stands, only access rules and breakers held open refuse anything. */
  shadow: z.object({ scope: z.string().describe('`service` or `environment`') }).optional(),
});
export type LivePatch = z.infer<typeof livePatchSchema>;

/** Something done during an incident. It is kept outside the policy, so no save undoes it. */
export const liveStateSchema = z.object({
  id: z.string(),
  /** Such as `hold` or `trial`. An SDK ignores the parts of a patch that it does not know. */
  kind: z.string(),
  owner: z.string(),
  reason: z.string(),
  patch: livePatchSchema,
  /** Both on the server's clock, in milliseconds since the epoch. */
  sinceMs: z.number(),
  expiresAtMs: z.number().optional(),
});
export type LiveState = z.infer<typeof liveStateSchema>;

/** A service has one trial at most. */
export function trialIn(live: readonly LiveState[]): LiveState | undefined {
  return live.find(({ patch }) => patch.trial);
}
