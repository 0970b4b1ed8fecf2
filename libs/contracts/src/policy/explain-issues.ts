import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { fieldIssue, type FieldIssue } from './policy-error';

export const MAX_ISSUES = 50;

const RESETTING = new Set(['name', 'kind', 'algorithm', 'scope', 'by', 'per', 'window']);

function child(value: unknown, step: PropertyKey): unknown {
  return (value as Record<PropertyKey, unknown> | null | undefined)?.[step];
}

/** The field names that `schema` takes at `path` of `value`. */
function knownFields(schema: z.core.$ZodType, value: unknown, path: PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    return knownFields(schema.unwrap(), value, path);
  }
  if (schema instanceof z.ZodUnion) {
    const option = schema.options.find(
      (option) =>
        option instanceof z.ZodObject &&
        z.safeParse(option.shape.kind ?? z.unknown(), child(value, 'kind')).success,
    );
    return option ? knownFields(option, value, path) : [];
  }
  const [step, ...rest] = path;
  if (step === undefined) return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  let next: z.core.$ZodType | undefined;
  if (schema instanceof z.ZodObject) next = schema.shape[String(step)];
  if (schema instanceof z.ZodArray) next = schema.element;
  if (schema instanceof z.ZodRecord) next = schema.valueType;
  return next ? knownFields(next, child(value, step), rest) : [];
}

function unknownField(name: string, known: string[]): string {
  const typed = name.slice(0, 40);
  if (!known.includes('name') && known.includes('burst') && RESETTING.has(name)) {
    return `"${name}" cannot be changed here, because that would start the rule afresh`;
  }
  if (known.length === 0) return `unknown field "${typed}"`;
  const nearest = known.find((field) => field.toLowerCase() === typed.toLowerCase());
  const guess = nearest ?? closest(typed, known);
  return nearest || distance(typed, guess) <= Math.max(2, typed.length / 2)
    ? `unknown field "${typed}"; did you mean "${guess}"?`
    : `unknown field "${typed}"; the nearest known is "${guess}", of ${known.join(', ')}`;
}

/** Of a union's branches, the one that got past the type of the value tells the real fault. */
function unwrapUnion(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const wrongType = (inner: z.core.$ZodIssue): boolean =>
    inner.path.length === 0 && (inner.code === 'invalid_type' || inner.code === 'invalid_union');
  const branch = issue.errors.find((issues) => !issues.every(wrongType));
  if (!branch) return [issue];
  return branch.flatMap((inner) => unwrapUnion({ ...inner, path: [...issue.path, ...inner.path] }));
}

function reword(issue: z.core.$ZodIssue, found: unknown): string {
  const field = issue.path.at(-1);
  if (field === 'limit' && found === 'auto') {
    return 'must be a number: "auto" is for the limit of a concurrency rule, and a rate rule has "adapt"';
  }
  if (issue.code === 'invalid_key') return issue.issues[0]?.message ?? issue.message;
  if (issue.code === 'custom') return issue.message;
  if (found === undefined) return 'is required';
  if (found === null) return 'is empty; give it a value or remove it';
  if (issue.code === 'invalid_union' && 'options' in issue && issue.options) {
    return `must be one of ${issue.options.join(', ')}`;
  }
  return issue.message;
}

/** Turns zod's findings about `value` into messages that a policy's author can act on. */
export function explainIssues(schema: z.ZodType, value: unknown, error: z.ZodError): FieldIssue[] {
  return error.issues
    .slice(0, MAX_ISSUES)
    .flatMap(unwrapUnion)
    .flatMap((issue) => {
      if (issue.code !== 'unrecognized_keys') {
        return fieldIssue(issue.path, reword(issue, issue.path.reduce(child, value)));
      }
      const known = knownFields(schema, value, issue.path);
      return issue.keys
        .slice(0, MAX_ISSUES)
        .map((key) => fieldIssue([...issue.path, key], unknownField(key, known)));
    })
    .slice(0, MAX_ISSUES);
}
