import { z } from 'zod';
import { HISTOGRAM_BUCKETS } from '../histogram';
import { LIMITS } from '../limits';
import { drillTallySchema } from './drill';
import { callersReportSchema } from './callers';
import { refusalReportSchema, traceSegmentSchema } from './trace';
import { groupSchema } from '../policy/experiment';

const count = z.number().min(0).max(1e15);
const name = z.string().max(LIMITS.resourceNameLength);

function isPackedHistogram(packed: unknown): boolean {
  if (!Array.isArray(packed) || packed.length % 2 !== 0) return false;
  let previous = -1;
  for (let i = 0; i < packed.length; i += 2) {
    const bucket: number = packed[i];
    const hits: number = packed[i + 1];
    if (!Number.isInteger(bucket) || bucket <= previous || bucket >= HISTOGRAM_BUCKETS)
      return false;
    if (!Number.isSafeInteger(hits) || hits < 0) return false;
    previous = bucket;
  }
  return true;
}

export const directionSchema = z.enum(['inbound', 'outbound']);
export type Direction = z.infer<typeof directionSchema>;

export const resourceReportSchema = z.object({
  resource: name,
  direction: directionSchema,
  admitted: count,
  refused: count,
  /** The part of `refused` that HTTP answers with 503. */
  unavailable: count,
  /** Pairs of rule name and refusals. */
  refusedBy: z.array(z.tuple([name, count])).max(2 * LIMITS.rules),
  errors: count,
  /** At the moment of the report. */
  inFlight: count,
  /** One entry for each call that ended in this span. `check` has no end, so it adds none. */
  latency: z.custom<number[]>(isPackedHistogram, 'must be a packed histogram'),
});
export type ResourceReport = z.infer<typeof resourceReportSchema>;

/** The calls of one group of an experiment, on all resources together. */
export const groupReportSchema = resourceReportSchema
  .omit({ resource: true, inFlight: true })
  .extend({ experiment: name, group: groupSchema, cohorts: resourceReportSchema.shape.latency });
export type GroupReport = z.infer<typeof groupReportSchema>;

export const ruleReportSchema = z.object({
  rule: name,
  /** Units that the rule let through and no later rule refused. */
  passed: count,
  refused: count,
  /** Requests that a rule in shadow mode would have refused. */
  shadowed: count,
  /** Decisions made without the shared store. */
  withoutStore: count,
  /** Keys dropped to make room before they had recovered. */
  evicted: count,
  /** At the moment of the report: live keys, concurrency slots held, and calls waiting. */
  keys: count,
  held: count,
  queued: count,
  /** For a limit that moves: where it stands. Of a fleet-wide one, this instance's part. */
  limit: count.optional(),
  /** The keys refused most, with their refusals (estimated under a flood). */
  topKeys: z.array(z.tuple([name, count])).max(20),
});
export type RuleReport = z.infer<typeof ruleReportSchema>;

export const breakerReportSchema = z.object({
  rule: name,
  resource: name,
  state: z.enum(['closed', 'open', 'half-open']),
  /** True when an operator's hold decides the state. */
  held: z.boolean(),
  /** Set when only this experiment's treatment group has it open. */
  experiment: name.optional(),
  /** Why it last opened, in words, while it is not closed. */
  cause: z.string().max(600).optional(),
  nextProbeInMs: count.optional(),
  /** How often it opened in this span. */
  opened: count,
});
export type BreakerReport = z.infer<typeof breakerReportSchema>;

/** What an engine saw since it was last asked. Idle resources and rules are left out. */
export const trafficReportSchema = z.object({
  resources: z.array(resourceReportSchema).max(2 * (LIMITS.resources + 1)),
  rules: z.array(ruleReportSchema).max(2 * LIMITS.rules),
  breakers: z.array(breakerReportSchema).max(2 * LIMITS.resources),
  trace: traceSegmentSchema.optional(),
  refusals: refusalReportSchema.optional(),
  callers: callersReportSchema.optional(),
  drill: drillTallySchema.optional(),
  /** Two groups in two directions, of the experiments that run and of those that just ended. */
  groups: z
    .array(groupReportSchema)
    .max(8 * LIMITS.experiments)
    .optional(),
});
export type TrafficReport = z.infer<typeof trafficReportSchema>;

export const reportSchema = trafficReportSchema.extend({
  /** Rises by one within a boot id, so a report that is sent twice counts once. */
  sequence: z.int().min(0),
  /** The start of the second that it covers, on the server's clock as the instance knows it. */
  secondMs: z.number(),
  /** The share of one core that the process used, from 0 up. */
  cpu: count,
  eventLoopDelayMs: count,
});
export type Report = z.infer<typeof reportSchema>;
