import { z } from 'zod';
import { LIMITS } from '../limits';

export const TRACE_LIMITS = {
  /** How long the server keeps recorded traffic. */
  keptMs: 15 * 60_000,
  attributes: 24,
  /** Attributes whose keys are sampled whole. */
  samplers: 6,
  rowsLength: 512 * 1024,
} as const;

const offsetMs = z.int().min(0).max(3_600_000);
const level = z.int().min(0).max(200);

/** One request. Times count from the start of its segment. */
export const traceRowSchema = z.tuple([
  offsetMs,
  z.string(), // resource
  z.literal([0, 1]), // 1 when outbound
  z.number().min(0), // cost
  z.string().nullable(), // the rule that refused it
  /** The run of requests that it stands for, as count, first and last time; null for none. */
  z.tuple([z.int().min(1).max(1e6), offsetMs, offsetMs]).nullable(),
  /** For each sampler, its key's rank: the highest level at which the key is sampled. */
  z.array(z.int().min(-1).max(200)),
  z.array(z.string().nullable()), // a value for each attribute
]);
export type TraceRow = z.infer<typeof traceRowSchema>;

/**
 * The traffic that one instance recorded between two reports. It holds two samples in one list:
 * requests that each stand for a run, which together give the shape of all traffic, and every
 * request of the keys whose rank reaches their sampler's level.
 */
export const traceSegmentSchema = z.object({
  /** On the server's clock. */
  fromMs: z.int().min(0),
  attributes: z.array(z.string().max(100)).max(TRACE_LIMITS.attributes),
  samplers: z.array(z.tuple([z.string().max(100), level])).max(TRACE_LIMITS.samplers),
  /** The requests that the rows were drawn from. */
  seen: z.int().min(0),
  /** `TraceRow[]` as JSON, which the server need not read until somebody asks for a preview. */
  rows: z.string().max(TRACE_LIMITS.rowsLength),
});
export type TraceSegment = z.infer<typeof traceSegmentSchema>;

/** Levels are this many to each halving of a sample. */
export const LEVELS_PER_HALVING = 4;

/** The share of keys that a sample of this level holds. */
export function sampledShare(level: number): number {
  return 2 ** (-level / LEVELS_PER_HALVING);
}

export const MAX_REFUSAL_ROWS = 1_000;

/** One key's refusals by one rule between two reports. The other fields are those of the first. */
export const refusalRowSchema = z.object({
  atMs: z.int().min(0).max(8e15),
  rule: z.string().max(LIMITS.resourceNameLength),
  reason: z.string().max(32),
  key: z.string().max(200),
  resource: z.string().max(LIMITS.resourceNameLength),
  revision: z.int32().min(0),
  count: z.int().min(1).max(1e12),
});
export type RefusalRow = z.infer<typeof refusalRowSchema>;

export const refusalReportSchema = z.object({
  rows: z.array(refusalRowSchema).max(MAX_REFUSAL_ROWS),
  /** Refusals for which there was no room. */
  dropped: z.int().min(0).max(1e12),
});
export type RefusalReport = z.infer<typeof refusalReportSchema>;
