import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, reasonSchema, textSchema } from '../names';
import { scheduleSchema } from '../policy/schedule';
import { durationSchema } from '../policy/units';

/**
 * PUT …/shadow, of a service or of an environment, answers the `LiveState` that it made, which
 * replaces any before it. It must end by itself, since nothing is protected meanwhile.
 */
export const shadowSwitchSchema = z.strictObject({
  reason: reasonSchema,
  for: durationSchema(1_000, LIMITS.shadowMs),
});
export type ShadowSwitch = z.infer<typeof shadowSwitchSchema>;

/** GET /api/v1/environments/{environment}/schedules answers a list, of services that have any. */
export const serviceSchedulesSchema = z.object({
  service: z.string(),
  schedules: z.array(scheduleSchema),
});
export type ServiceSchedules = z.infer<typeof serviceSchedulesSchema>;

const manyPoliciesSchema = z.strictObject({
  services: z.array(nameSchema).min(1).max(LIMITS.servicesAtOnce),
  reason: textSchema(500).optional(),
});

/** POST …/schedules adds one schedule to the policies of many services, all or none. */
export const addScheduleSchema = manyPoliciesSchema.extend({ schedule: scheduleSchema });
export type AddSchedule = z.infer<typeof addScheduleSchema>;

/** POST …/schedules/{name}/remove takes one from them, all or none. */
export const removeScheduleSchema = manyPoliciesSchema;
export type RemoveSchedule = z.infer<typeof removeScheduleSchema>;

/** Both answer a list of these. */
export const savedServiceSchema = z.object({ service: z.string(), revision: z.number() });
export type SavedService = z.infer<typeof savedServiceSchema>;
