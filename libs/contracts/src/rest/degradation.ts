import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, reasonSchema, textSchema } from '../names';
import { presetSchema } from '../policy/preset';
import { durationSchema } from '../policy/units';
import { liveStateSchema } from '../wire/live-state';

/** PUT …/degradation answers the `LiveState` that it made, which replaces any before it. */
export const degradeSchema = z.strictObject({
  preset: nameSchema,
  reason: reasonSchema,
  for: durationSchema(1_000).optional(),
});
export type Degrade = z.infer<typeof degradeSchema>;

/** The query of DELETE …/degradation, which answers 204 also when nothing was degraded. */
export const recoverQuerySchema = z.object({ reason: textSchema(500).optional() });

const services = z.array(nameSchema).min(1).max(LIMITS.servicesAtOnce);

/**
 * POST /api/v1/environments/{environment}/degradation changes many services, all or none. Each gets
 * its highest preset at or below `level`, and one that has none is an error. Level 0 recovers.
 */
export const degradeManySchema = degradeSchema
  .omit({ preset: true })
  .extend({ services, level: z.literal([0, 1, 2, 3]) });
export type DegradeMany = z.infer<typeof degradeManySchema>;

export const triggerStatusSchema = z.object({
  preset: z.string(),
  /** Its place in the preset's `triggers`. */
  index: z.number(),
  /** `silenced`: an operator recovered while it held, and it has not cleared since. */
  state: z.enum(['calm', 'holding', 'firing', 'silenced', 'no-data']),
});
export type TriggerStatus = z.infer<typeof triggerStatusSchema>;

/** GET …/degradation. The GET and POST on an environment answer a list, of services with presets. */
export const degradationSchema = z.object({
  service: z.string(),
  presets: z.array(presetSchema),
  active: liveStateSchema.nullable(),
  triggers: z.array(triggerStatusSchema),
});
export type Degradation = z.infer<typeof degradationSchema>;
