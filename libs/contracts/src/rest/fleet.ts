import { z } from 'zod';
import { liveStateSchema } from '../wire/live-state';
import { skippedRuleSchema } from '../wire/messages';
import { breakerReportSchema } from '../wire/report';
import { ratesSchema, resourceStatusSchema, ruleStatusSchema } from './metrics';

/** GET /api/v1/environments answers a list of these: those in the credential's scope. */
export const environmentSchema = z.object({
  name: z.string(),
  services: z.number(),
  /** Those of them that are above level 0. */
  degraded: z.number(),
});
export type Environment = z.infer<typeof environmentSchema>;

export const serviceSummarySchema = z.object({
  service: z.string(),
  revision: z.number(),
  instances: z.number(),
  /** Instances that enforce the current snapshot. */
  instancesCurrent: z.number(),
  /** Instances that are deciding fleet-wide limits without the store. */
  instancesWithoutStore: z.number(),
  /** Engines that decide for callers without an SDK: one for each replica and protocol in use. */
  endpoints: z.number(),
  endpointsWithoutStore: z.number(),
  /** Distinct pairs of rule and resource that are not closed on some instance. */
  openBreakers: z.number(),
  /** Null when no instance has reported in the last few seconds. */
  rates: ratesSchema.nullable(),
  lastReportAtMs: z.number().nullable(),
  live: z.array(liveStateSchema),
});
export type ServiceSummary = z.infer<typeof serviceSummarySchema>;

/** GET /api/v1/environments/{environment}/services */
export const fleetSchema = z.object({
  atMs: z.number(),
  services: z.array(
    serviceSummarySchema.extend({
      /** The last minute in 20 steps, oldest first: [admitted, refused] a second, null for a gap. */
      trend: z.array(z.tuple([z.number(), z.number()]).nullable()),
    }),
  ),
});
export type Fleet = z.infer<typeof fleetSchema>;

export const breakerStatusSchema = z.object({
  rule: z.string(),
  resource: z.string(),
  closed: z.number(),
  open: z.number(),
  halfOpen: z.number(),
  /** At most 50, those that are not closed first. */
  instances: z.array(
    breakerReportSchema
      .pick({ state: true, held: true, cause: true })
      .extend({ id: z.string(), name: z.string(), nextProbeAtMs: z.number().optional() }),
  ),
});
export type BreakerStatus = z.infer<typeof breakerStatusSchema>;

/** GET …/status: one service, now, across all replicas. */
export const serviceStatusSchema = serviceSummarySchema.extend({
  atMs: z.number(),
  /** Every resource seen in the last 15 minutes. */
  resources: z.array(resourceStatusSchema),
  rules: z.array(ruleStatusSchema),
  breakers: z.array(breakerStatusSchema),
});
export type ServiceStatus = z.infer<typeof serviceStatusSchema>;

/** GET …/instances answers a list of these. */
export const instanceSchema = z.object({
  id: z.string(),
  /** The label `instance`, or else host name and process id. */
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  sdkVersion: z.string(),
  /** True when it has opted in to drills. */
  drills: z.boolean().optional(),
  connectedAtMs: z.number(),
  lastReportAtMs: z.number().nullable(),
  revision: z.number(),
  current: z.boolean(),
  skipped: z.array(skippedRuleSchema),
  error: z.string().optional(),
  withoutStore: z.boolean(),
  cpu: z.number().nullable(),
  eventLoopDelayMs: z.number().nullable(),
});
export type Instance = z.infer<typeof instanceSchema>;

/**
 * The dashboard's WebSocket. The query names an `environment` and, optionally, a `service`. Once a
 * second, and at once after a change, it sends that service's status, or else the fleet.
 */
export const DASHBOARD_SOCKET_PATH = '/api/v1/watch';

export type WatchMessage =
  { type: 'fleet'; fleet: Fleet } | { type: 'status'; status: ServiceStatus };

/** GET /api/v1/environments/{environment}/live answers a list of these. */
export const serviceLiveSchema = serviceSummarySchema.pick({ service: true, live: true });
export type ServiceLive = z.infer<typeof serviceLiveSchema>;
