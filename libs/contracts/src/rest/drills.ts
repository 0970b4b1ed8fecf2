import { z } from 'zod';
import { reasonSchema } from '../names';
import { durationMs, durationSchema, shareFromZeroSchema, shareSchema } from '../policy/units';
import { injectionSchema } from '../wire/drill';

export const STEADY_WINDOW = '5s';
/** How long recovery is waited for after a drill's end. */
export const RECOVERY_LIMIT_MS = 300_000;

export const steadyStateSchema = z
  .strictObject({
    resource: injectionSchema.shape.resource
      .optional()
      .describe("Without it: the service's inbound total."),
    p99: durationSchema().optional().describe('At most.'),
    errorRate: shareFromZeroSchema.optional().describe('At most.'),
    availability: shareSchema.optional().describe('At least.'),
    window: durationSchema(1_000, 60_000)
      .refine((text) => durationMs(text) % 1_000 === 0, 'must be whole seconds')
      .optional()
      .describe(`Each second, the condition is judged over this span. ${STEADY_WINDOW} if absent.`),
  })
  .refine(
    ({ p99, errorRate, availability }) => p99 ?? errorRate ?? availability,
    'must state at least one of p99, errorRate and availability',
  );
export type SteadyState = z.infer<typeof steadyStateSchema>;

/** POST …/drills */
export const startDrillSchema = z.strictObject({
  ...injectionSchema.shape,
  for: durationSchema(1_000, 600_000),
  steady: steadyStateSchema,
  reason: reasonSchema,
});
export type StartDrill = z.infer<typeof startDrillSchema>;

/** What a condition is judged by. A figure is null when no call bears on it. */
export const steadyFiguresSchema = z.object({
  p99Ms: z.number().nullable(),
  errorRate: z.number().nullable(),
  availability: z.number().nullable(),
});
export type SteadyFigures = z.infer<typeof steadyFiguresSchema>;

const phaseSchema = steadyFiguresSchema.extend({ calls: z.number() });
export type DrillPhase = z.infer<typeof phaseSchema>;

export const openedBreakerSchema = z.object({
  rule: z.string(),
  resource: z.string(),
  /** On all instances together. */
  times: z.number(),
  firstAtMs: z.number(),
});
export type OpenedBreaker = z.infer<typeof openedBreakerSchema>;

export const drillEndingSchema = z.enum(['completed', 'halted', 'stopped', 'unwatched']);
export type DrillEnding = z.infer<typeof drillEndingSchema>;

/** GET …/drills answers a list of these, newest first. */
export const drillSchema = startDrillSchema.extend({
  /** Also that of its live state. */
  id: z.string(),
  owner: z.string(),
  /** `recovering`: it has ended, and its report is still being written. */
  state: z.enum(['running', 'recovering', 'finished']),
  startedAtMs: z.number(),
  end: z.object({ atMs: z.number(), how: drillEndingSchema, why: z.string() }).nullable(),
  /** How the condition first broke while faults were injected; null if it was not seen to. */
  breach: z.string().nullable(),
  /** From the end until the condition held and the breakers had closed; null if that was not seen. */
  recoveryMs: z.number().nullable(),
  /** At the start: the instances that had opted in, and all of them. */
  instancesOptedIn: z.number(),
  instances: z.number(),
  /** The admitted calls to the resource on those that take part, and how many got the fault. */
  calls: z.number(),
  injected: z.number(),
  breakers: z.array(openedBreakerSchema),
});
export type Drill = z.infer<typeof drillSchema>;

/** GET …/drills/{id} */
export const drillReportSchema = drillSchema.extend({
  /** The window before the start, the whole drill, and the last window judged after its end. */
  before: phaseSchema,
  during: phaseSchema.nullable(),
  after: phaseSchema.nullable(),
  /** The window that ends with each second. A second without a report has no point. */
  points: z.array(steadyFiguresSchema.extend({ atMs: z.number() })),
});
export type DrillReport = z.infer<typeof drillReportSchema>;
