import { listOf } from '@spillway/contracts';
import { isRecord, type Draft } from './draft';

/** One row of a match in the form. Unlike a match, rows can be blank or repeat an attribute. */
export interface Condition {
  attribute: string;
  /** One value or a list, as it was written. */
  values: unknown;
}

export function toConditions(match: unknown): Condition[] {
  if (!isRecord(match)) return [];
  return Object.entries(match).map(([attribute, values]) => ({ attribute, values }));
}

/** Leaves out blank rows, and joins the values of rows that name the same attribute. */
export function toMatch(conditions: readonly Condition[]): Draft {
  const match = new Map<string, unknown>();
  for (const { attribute, values } of conditions) {
    if (attribute === '' && listOf(values).length === 0) continue;
    const earlier = match.get(attribute);
    match.set(attribute, earlier === undefined ? values : [...listOf(earlier), ...listOf(values)]);
  }
  return Object.fromEntries(match);
}

/** The values that an input's `texts` stand for. Those that were there before keep their type. */
export function readValues(texts: readonly string[], before: unknown): unknown {
  const known = new Map(listOf(before).map((value) => [String(value), value]));
  const values = texts.map((text) => known.get(text) ?? text);
  return values.length === 1 ? values[0] : values;
}
