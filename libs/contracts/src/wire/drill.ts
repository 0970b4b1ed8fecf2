import { z } from 'zod';
import { LIMITS } from '../limits';
import { textSchema } from '../names';
import { durationMs, durationSchema, shareSchema } from '../policy/units';

/** Instances inject for no longer than this after a drill's condition was last seen to hold. */
export const DRILL_WATCH_MS = 10_000;

const MAX_DELAY_MS = 30_000;

export const faultSchema = z.discriminatedUnion('kind', [
  z
    .strictObject({
      kind: z.literal('latency'),
      delay: durationSchema(1, MAX_DELAY_MS),
      jitter: durationSchema(0, MAX_DELAY_MS)
        .optional()
        .describe('Each delay is drawn evenly from `delay` plus or minus this.'),
    })
    .refine(({ delay, jitter = '0ms' }) => !(durationMs(jitter) > durationMs(delay)), {
      path: ['jitter'],
      error: 'must not be longer than the delay',
    }),
  z.strictObject({ kind: z.literal('error') }),
]);
export type Fault = z.infer<typeof faultSchema>;

/** What a drill does to calls. */
export const injectionSchema = z.object({
  resource: textSchema(LIMITS.resourceNameLength).min(1, 'must name a resource'),
  fault: faultSchema,
  share: shareSchema.describe("Of the resource's admitted calls."),
});
export type Injection = z.infer<typeof injectionSchema>;

/** Of an instance that takes part in a drill: the calls it could have hit, and those it did. */
export const drillTallySchema = z.object({
  id: z.string().regex(/^[\w-]{1,64}$/),
  calls: z.int().min(0),
  injected: z.int().min(0),
});
export type DrillTally = z.infer<typeof drillTallySchema>;

/** Such as "errors into 50% of the calls to payments". */
export function describeInjection({ resource, fault, share }: Injection): string {
  const jitter = fault.kind === 'latency' && fault.jitter ? ` ± ${fault.jitter}` : '';
  const what = fault.kind === 'latency' ? `a delay of ${fault.delay}${jitter}` : 'errors';
  return `${what} into ${share} of the calls to ${resource}`;
}
