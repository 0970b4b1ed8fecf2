import { z } from 'zod';
import { counterReplySchema, counterRequestSchema } from './counters';
import { reportSchema } from './report';
import { snapshotEnvelopeSchema } from './snapshot';

/**
 * An instance opens a WebSocket here, with `environment` and `service` in the query and its token in
 * `Authorization`. Every frame is JSON text. A frame of an unknown `type` is ignored by both sides.
 */
export const SDK_SOCKET_PATH = '/api/v1/sdk';
export const HEARTBEAT_INTERVAL_MS = 2_000;
/** Either side drops a connection on which it has heard nothing for this long. */
export const SILENCE_LIMIT_MS = 7_000;

const short = z.string().max(200);

export const skippedRuleSchema = z.object({ rule: short, reason: z.string().max(500) });
export type SkippedRule = z.infer<typeof skippedRuleSchema>;

/** The snapshot that an instance already enforces, so that a replica which lags cannot turn it back. */
const holdsSchema = z.object({ hash: short, revision: z.int().min(0) });
export type Holds = z.infer<typeof holdsSchema>;

export const helloSchema = z.object({
  type: z.literal('hello'),
  /** New for each `Spillway` object, and the instance's id. */
  bootId: z.string().regex(/^[\w-]{1,64}$/),
  hostname: short,
  pid: z.int(),
  sdkVersion: short,
  labels: z.record(short, short).refine((labels) => Object.keys(labels).length <= 32),
  holds: holdsSchema.optional(),
  /** True when the application has opted in to drills. */
  drills: z.boolean().optional(),
});
export type Hello = z.infer<typeof helloSchema>;

export const instanceMessageSchema = z.discriminatedUnion('type', [
  /** The first frame. The server answers with a heartbeat and then a whole snapshot. */
  helloSchema,
  /** After each snapshot or delta: what the instance now enforces. */
  z.object({
    type: z.literal('applied'),
    hash: short.nullable(),
    revision: z.int().min(0),
    /** Rules that this SDK cannot read. It keeps their last version. */
    skipped: z.array(skippedRuleSchema).max(1_000),
    /** Why the last snapshot was rejected whole. */
    error: z.string().max(500).optional(),
  }),
  /** Asks for a whole snapshot: a heartbeat's hash, or a delta's base, is not the one held. */
  z.object({ type: z.literal('resync'), holds: holdsSchema.optional() }),
  /** Each second, also when idle. */
  z.object({ type: z.literal('report'), report: reportSchema }),
  z.object({
    type: z.literal('counters'),
    id: z.int(),
    requests: z.array(counterRequestSchema).max(1_024),
  }),
]);
export type InstanceMessage = z.infer<typeof instanceMessageSchema>;

export const serverMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('snapshot'), snapshot: snapshotEnvelopeSchema }),
  /** For an instance that was last sent the snapshot whose hash is `base`. See `toDelta`. */
  z.object({ type: z.literal('delta'), base: z.string(), snapshot: snapshotEnvelopeSchema }),
  z.object({
    type: z.literal('heartbeat'),
    /** Null while the server cannot read the snapshot. */
    hash: z.string().nullable(),
    serverTimeMs: z.number(),
    /** The service's instances across all replicas. */
    instances: z.int().min(1),
    /** While a drill runs: how long it may be injected without further word. */
    drillWatchedUntilMs: z.number().optional(),
  }),
  /** The replies in the order of the requests, or why there are none. */
  z.object({
    type: z.literal('counters'),
    id: z.int(),
    replies: z.array(counterReplySchema).optional(),
    error: z.string().optional(),
  }),
]);
export type ServerMessage = z.infer<typeof serverMessageSchema>;
