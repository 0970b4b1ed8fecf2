import { z } from 'zod';
import { experimentSchema } from '../policy/experiment';
import { liveStateSchema } from '../wire/live-state';
import { metricPointSchema } from './metrics';

/** Each group needs this much before any of its figures gets an interval. */
export const COMPARISON_NEEDS = { requests: 100, cohorts: 8 } as const;

export const MEASURES = ['errors', 'refusals', 'p50', 'p99'] as const;
export type MeasureName = (typeof MEASURES)[number];

/** `undecided`: no harm is shown, and none is ruled out. */
export const verdictSchema = z.enum([
  'not-enough-data',
  'undecided',
  'no-harm',
  'better',
  'harmful',
]);
export type Verdict = z.infer<typeof verdictSchema>;

/** Null with nothing to count. An end is null while the data sets no bound there. */
const estimateSchema = z
  .object({ value: z.number(), low: z.number().nullable(), high: z.number().nullable() })
  .nullable();

/** Errors and refusals are shares from 0 to 1, and the quantiles are in milliseconds. */
export const measureSchema = z.object({
  name: z.enum(MEASURES),
  control: estimateSchema,
  treatment: estimateSchema,
  /** Treatment less control. */
  difference: estimateSchema,
  /** The largest difference that does not matter. */
  tolerated: z.number(),
  finding: verdictSchema,
});
export type Measure = z.infer<typeof measureSchema>;

/** GET …/experiments answers a list of these. */
export const experimentStatusSchema = z.object({
  experiment: experimentSchema,
  state: z.enum(['running', 'paused', 'halted']),
  /** Who paused or halted it, and why. */
  stop: liveStateSchema.nullable(),
  verdict: verdictSchema,
  /** The verdict in a sentence. */
  explanation: z.string(),
});
export type ExperimentStatus = z.infer<typeof experimentStatusSchema>;

const comparedGroupSchema = z.object({
  /** Those that the comparison rests on. */
  requests: z.number(),
  /** Over the last few seconds; null if no instance reported in them. */
  requestsPerS: z.number().nullable(),
});

/** GET …/experiments/{name}. */
export const comparisonSchema = experimentStatusSchema.extend({
  /** When the comparison began; null in the moment before it does. */
  sinceMs: z.number().nullable(),
  control: comparedGroupSchema,
  treatment: comparedGroupSchema,
  measures: z.array(measureSchema),
  /** The share of each group's calls that took about `ms`, at even steps of a logarithmic scale. */
  distribution: z.array(z.object({ ms: z.number(), control: z.number(), treatment: z.number() })),
});
export type Comparison = z.infer<typeof comparisonSchema>;

/** GET …/experiments/{name}/metrics, with `rangeQuerySchema`. */
export const experimentMetricsSchema = z.object({
  fromMs: z.number(),
  toMs: z.number(),
  stepMs: z.number(),
  control: z.array(metricPointSchema),
  treatment: z.array(metricPointSchema),
});
export type ExperimentMetrics = z.infer<typeof experimentMetricsSchema>;

/** POST …/experiments/{name}/ramp. */
export const rampSchema = experimentSchema.pick({ share: true });
export type Ramp = z.infer<typeof rampSchema>;
