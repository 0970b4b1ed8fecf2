import { z } from 'zod';
import { LIMITS } from '../limits';
import { textSchema } from '../names';
import { durationSchema } from '../policy/units';
import { directionSchema } from '../wire/report';

export const rangeQuerySchema = z.object({
  range: durationSchema(1_000, 30 * 86_400_000).default('60s'),
});

/** GET …/metrics. Without `resource`: the service's total, which leaves outbound calls out. */
export const metricsQuerySchema = rangeQuerySchema.extend({
  resource: textSchema(LIMITS.resourceNameLength).optional(),
});
export type MetricsQuery = z.infer<typeof metricsQuerySchema>;

/** Counts over a span, and quantiles of its merged histograms (null when no call ended). */
export const totalsSchema = z.object({
  admitted: z.number(),
  refused: z.number(),
  errors: z.number(),
  p50Ms: z.number().nullable(),
  p99Ms: z.number().nullable(),
});
export type Totals = z.infer<typeof totalsSchema>;

const step = {
  atMs: z.number(),
  /** The seconds of this step in which any instance reported. Divide a count by it for a rate. */
  seconds: z.number(),
};

export const metricPointSchema = totalsSchema.extend(step);
export type MetricPoint = z.infer<typeof metricPointSchema>;

const series = { fromMs: z.number(), toMs: z.number(), stepMs: z.number() };

/** A step in which no instance reported has no point: it is a gap, never a zero. */
export const metricsSchema = z.object({
  ...series,
  summary: totalsSchema,
  points: z.array(metricPointSchema),
});
export type Metrics = z.infer<typeof metricsSchema>;

const movingLimit = z
  .number()
  .optional()
  .describe('Where a limit that moves stands: for the fleet, or with `by` for one key.');

const ruleCounts = {
  passed: z.number(),
  refused: z.number(),
  shadowed: z.number(),
  withoutStore: z.number(),
  evicted: z.number(),
  /** Concurrency slots held across the fleet: the most in the span. */
  held: z.number(),
};

/** GET …/rules/{name}/metrics, with `rangeQuerySchema`. */
export const ruleMetricsSchema = z.object({
  ...series,
  points: z.array(z.object({ ...step, ...ruleCounts, limit: movingLimit })),
  /** Over the range, or the last 15 minutes if that is shorter. */
  topKeys: z.array(z.object({ key: z.string(), refused: z.number() })),
});
export type RuleMetrics = z.infer<typeof ruleMetricsSchema>;

/** The last few seconds, as rates. */
export const ratesSchema = z.object({
  admittedPerS: z.number(),
  refusedPerS: z.number(),
  errorsPerS: z.number(),
  p50Ms: z.number().nullable(),
  p99Ms: z.number().nullable(),
  inFlight: z.number(),
});
export type Rates = z.infer<typeof ratesSchema>;

export const resourceStatusSchema = ratesSchema.extend({
  resource: z.string(),
  direction: directionSchema,
  /** The rules that are refusing it, most first. */
  refusedBy: z.array(z.object({ rule: z.string(), perS: z.number() })),
});
export type ResourceStatus = z.infer<typeof resourceStatusSchema>;

export const ruleStatusSchema = z.object({
  rule: z.string(),
  passedPerS: z.number(),
  refusedPerS: z.number(),
  shadowedPerS: z.number(),
  withoutStorePerS: z.number(),
  evictedPerS: z.number(),
  keys: z.number(),
  held: z.number(),
  queued: z.number(),
  limit: movingLimit,
});
export type RuleStatus = z.infer<typeof ruleStatusSchema>;
