import { z } from 'zod';

export const fieldIssueSchema = z.object({
  /** Such as `rules[2].limit`; empty for the document as a whole. */
  field: z.string(),
  path: z.array(z.union([z.string(), z.number()])),
  message: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
});
export type FieldIssue = z.infer<typeof fieldIssueSchema>;

export function fieldIssue(path: readonly PropertyKey[], message: string): FieldIssue {
  const steps = path.map((step) => (typeof step === 'number' ? step : String(step)));
  return { field: z.core.toDotPath(steps), path: steps, message };
}

export function formatIssue({ field, line, message }: FieldIssue): string {
  return [line && `line ${line}`, field, message].filter(Boolean).join(': ');
}

/** A policy, or one rule, that cannot be used. Nothing has changed when this is thrown. */
export class PolicyError extends Error {
  override readonly name = 'PolicyError';

  constructor(readonly issues: readonly FieldIssue[]) {
    super(issues.map(formatIssue).join('\n'));
  }
}
