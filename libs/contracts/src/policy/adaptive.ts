import { z } from 'zod';
import { durationSchema, shareSchema } from './units';

/** What an absent field of an adaptive rule means. */
export const ADAPTIVE_DEFAULTS = { floor: 1, ceiling: 1_000, eventLoopDelay: '50ms' } as const;

/** Thresholds on the health of the process. */
export const vitalsShape = {
  eventLoopDelay: durationSchema(5, 60_000).optional(),
  cpu: shareSchema.optional().describe('Of the CPU that the process may use.'),
  memory: shareSchema.optional().describe('Of the memory that the process may use.'),
};
export type VitalName = keyof typeof vitalsShape;
export type VitalThresholds = { [Name in VitalName]?: string };
export const VITAL_NAMES = Object.keys(vitalsShape) as VitalName[];

export function namesVitals(thresholds: VitalThresholds): boolean {
  return VITAL_NAMES.some((name) => thresholds[name] !== undefined);
}

/** The thresholds of an overload rule, which watches the event loop unless it names its own. */
export function overloadThresholds(rule: VitalThresholds): VitalThresholds {
  return namesVitals(rule) ? rule : { eventLoopDelay: ADAPTIVE_DEFAULTS.eventLoopDelay };
}

export const adaptSchema = z
  .strictObject({
    floor: z.int().min(1).max(1e12).describe('The lowest that the limit goes.'),
    meanLatency: durationSchema().optional(),
    failureRate: shareSchema.optional(),
    ...vitalsShape,
  })
  .refine(
    (adapt) => Boolean(adapt.meanLatency ?? adapt.failureRate) || namesVitals(adapt),
    'needs a signal: meanLatency, failureRate, eventLoopDelay, cpu or memory',
  )
  .describe('Lowers the limit while a signal is above its threshold. `limit` is the ceiling.');
export type Adapt = z.infer<typeof adaptSchema>;
