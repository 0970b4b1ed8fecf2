import { z } from 'zod';
import { fieldIssueSchema } from '../policy/policy-error';

/** Every REST error, as RFC 9457 problem details. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(fieldIssueSchema).optional(),
});
export type Problem = z.infer<typeof problemSchema>;
