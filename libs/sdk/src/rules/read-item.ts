import { fieldIssue, formatIssue, validateWith, type PolicyError } from '@spillway/contracts';
import type { z } from 'zod';

/** An unknown field, kind or choice: the mark of a newer server rather than of damage. */
function isNovelty(issue: z.core.$ZodIssue): boolean {
  return issue.code === 'invalid_value' || issue.path[0] === 'kind' || hasUnknownField(issue);
}

function hasUnknownField(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'invalid_union') return issue.errors.flat().some(hasUnknownField);
  return issue.code === 'unrecognized_keys';
}

/**
 * Reads the rule, feature or preset at `path` of a pushed policy. `outlineSchema` is what every
 * version of it has. Gives the reason when it is from a newer server, and throws when it is malformed.
 */
export function readItem<T, Outline>(
  schema: z.ZodType<T>,
  raw: unknown,
  path: PropertyKey[],
  outlineSchema: z.ZodType<Outline>,
): { item: T } | { novelty: string; outline: Outline } {
  try {
    return { item: validateWith(schema, raw) };
  } catch (error) {
    const { issues } = error as PolicyError;
    const outline = outlineSchema.safeParse(raw);
    if (outline.success && schema.safeParse(raw).error?.issues.some(isNovelty)) {
      return { novelty: issues.map(formatIssue).join('; ').slice(0, 500), outline: outline.data };
    }
    const first = issues[0]!;
    throw new Error(formatIssue(fieldIssue([...path, ...first.path], first.message)), {
      cause: error,
    });
  }
}
