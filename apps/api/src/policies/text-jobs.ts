import {
  fieldIssue,
  parsePolicy,
  parseText,
  PolicyError,
  toYaml,
  validateRule,
} from '@spillway/contracts';
import type { FieldIssue, Policy, Rule } from '@spillway/contracts';

/** The work whose cost grows with a policy's text. Arguments and results must cross threads. */
export const TEXT_JOBS = {
  parsePolicy: (text: string, forService: string): Policy => parsePolicy(text, { forService }),

  /** The body may leave out the name, which the path gives. */
  parseRule: (text: string, forService: string, name: string): Rule =>
    parseText(text, (value) => {
      const named = typeof value === 'object' && !Array.isArray(value) ? { name, ...value } : value;
      const rule = validateRule(named, { forService });
      if (rule.name === name) return rule;
      const message = `is "${rule.name}", but the path says "${name}"`;
      throw new PolicyError([fieldIssue(['name'], message)]);
    }),

  jsonToYaml: (text: string): string => toYaml(JSON.parse(text)),
};

export type TextJobs = typeof TEXT_JOBS;

export interface TextJob {
  name: keyof TextJobs;
  args: string[];
}

/** A `PolicyError` would lose its class and its issues between threads. */
export type TextAnswer = { result: unknown } | { issues: readonly FieldIssue[] };

export function answer({ name, args }: TextJob): TextAnswer {
  const job: (...args: string[]) => unknown = TEXT_JOBS[name];
  try {
    return { result: job(...args) };
  } catch (error) {
    if (error instanceof PolicyError) return { issues: error.issues };
    throw error;
  }
}
