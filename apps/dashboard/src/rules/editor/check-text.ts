import {
  fieldIssue,
  parseText,
  PolicyError,
  validateRule,
  type FieldIssue,
  type Rule,
} from '@spillway/contracts';
import { isRecord, type Draft } from '../form/draft';

export interface Checked<T> {
  /** Absent when there are issues. */
  value?: T;
  issues: readonly FieldIssue[];
}

/** Reads YAML or JSON through `validate`, and gives its faults rather than throwing them. */
export function checkText<T>(text: string, validate: (value: unknown) => T): Checked<T> {
  try {
    return { value: parseText(text, validate), issues: [] };
  } catch (error) {
    if (error instanceof PolicyError) return { issues: error.issues };
    throw error;
  }
}

/** The fields that a rule's text holds, valid or not. Undefined when it holds no fields. */
export function readDraft(text: string): Draft | undefined {
  const { value } = checkText(text, (read) => read);
  return isRecord(value) ? value : undefined;
}

/** Holds a rule to what the server asks of it, and to a name that no other rule has. */
export function checkRule(text: string, service: string, taken: readonly string[]): Checked<Rule> {
  return checkText(text, (value) => {
    const rule = validateRule(value, { forService: service });
    if (!taken.includes(rule.name)) return rule;
    throw new PolicyError([fieldIssue(['name'], `another rule is named "${rule.name}"`)]);
  });
}
