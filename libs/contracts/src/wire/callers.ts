import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema } from '../names';

/** How many requests of each second an instance looks at for `Spillway-Caller`. */
export const CALLER_SAMPLE = 32;

/** A service that named itself in a request, and the `Host` that it asked for (empty if unknown). */
export const callerReportSchema = z.object({
  caller: nameSchema,
  host: z.string().max(LIMITS.resourceNameLength),
});
export type CallerReport = z.infer<typeof callerReportSchema>;

export const callersReportSchema = z.array(callerReportSchema).max(CALLER_SAMPLE);
