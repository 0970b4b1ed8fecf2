import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema } from '../names';
import { baggageSchema, experimentSchema } from './experiment';
import { featureSchema } from './feature';
import { presetSchema } from './preset';
import { ruleSchema } from './rule';
import { scaleSignalsSchema } from './scale-signals';
import { scheduleSchema } from './schedule';
import { slaSchema } from './sla';

/** Each field on its own. `validatePolicy` also checks that they fit together. */
export const policyShapeSchema = z.strictObject({
  version: z.literal(1, 'must be 1').optional(),
  service: nameSchema.optional(),
  sla: slaSchema.optional(),
  rules: z.array(ruleSchema).optional(),
  features: z
    .record(nameSchema, featureSchema)
    .refine(
      (features) => Object.keys(features).length <= LIMITS.features,
      `are past the limit of ${LIMITS.features}`,
    )
    .optional()
    .describe('Values in normal operation.'),
  presets: z
    .array(presetSchema)
    .max(3, 'there are three levels, and one preset for each')
    .optional(),
  schedules: z
    .array(scheduleSchema)
    .max(LIMITS.schedules, `are past the limit of ${LIMITS.schedules}`)
    .optional(),
  experiments: z
    .array(experimentSchema)
    .max(LIMITS.experiments, `are past the limit of ${LIMITS.experiments}`)
    .optional(),
  baggage: baggageSchema.optional(),
  scaleSignals: scaleSignalsSchema.optional(),
});

export type Policy = z.infer<typeof policyShapeSchema>;
