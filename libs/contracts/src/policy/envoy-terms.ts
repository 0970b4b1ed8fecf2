import { z } from 'zod';
import { LIMITS } from '../limits';
import { matchesSchema, narrowMatchSchema } from './match';

export const envoyTermsSchema = z
  .strictObject({
    quotaMode: z
      .boolean()
      .optional()
      .describe(
        'Refuses a request only when all of its quota-mode descriptors are over the limit.',
      ),
    replacedBy: z
      .array(z.strictObject({ match: narrowMatchSchema, except: matchesSchema.optional() }))
      .max(LIMITS.rules)
      .optional()
      .describe('The rule is dropped from a request that has a descriptor like one of these.'),
  })
  .describe("How the rule acts among the descriptors of one of Envoy's requests.");
