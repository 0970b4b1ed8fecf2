import type { z } from 'zod';
import { LIMITS } from '../limits';
import { crossCheck } from './cross-check';
import { explainIssues, MAX_ISSUES } from './explain-issues';
import { policyShapeSchema, type Policy } from './policy';
import { fieldIssue, PolicyError, type FieldIssue } from './policy-error';
import { ruleSchema, type Rule } from './rule';

export interface ValidateOptions {
  /** The service that a server stores this for. A server asks for more than a lone process does. */
  forService?: string;
}

/** Gives `value` as `schema` reads it, or throws a `PolicyError`. */
export function validateWith<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new PolicyError(explainIssues(schema, value, result.error));
  return result.data;
}

function refuseAny(issues: FieldIssue[]): void {
  if (issues.length > 0) throw new PolicyError(issues.slice(0, MAX_ISSUES));
}

function scopeIssues(rule: Rule, path: PropertyKey[]): FieldIssue[] {
  if (rule.kind !== 'rate' || rule.scope) return [];
  const message = 'is required: "cluster" for one limit across the fleet, "instance" for one each';
  return [fieldIssue([...path, 'scope'], message)];
}

/** Refuses a policy's text when it is past the size limit. */
export function checkPolicySize(text: string): void {
  if (text.length > LIMITS.policyBytes || new Blob([text]).size > LIMITS.policyBytes) {
    refuseAny([
      fieldIssue([], `the policy is past the limit of ${LIMITS.policyBytes / 2 ** 20} MB`),
    ]);
  }
}

export function validatePolicy(value: unknown, { forService }: ValidateOptions = {}): Policy {
  const rules = (value as { rules?: unknown } | null | undefined)?.rules;
  if (Array.isArray(rules) && rules.length > LIMITS.rules) {
    refuseAny([
      fieldIssue(['rules'], `${rules.length} rules are past the limit of ${LIMITS.rules}`),
    ]);
  }
  const policy = validateWith(policyShapeSchema, value);
  refuseAny([...crossCheck(policy)]);
  checkPolicySize(JSON.stringify(policy));
  if (forService === undefined) return policy;
  const issues = (policy.rules ?? []).flatMap((rule, index) => scopeIssues(rule, ['rules', index]));
  if (policy.service !== undefined && policy.service !== forService) {
    issues.unshift(fieldIssue(['service'], `is "${policy.service}", but this is "${forService}"`));
  }
  refuseAny(issues);
  return policy;
}

export function validateRule(value: unknown, { forService }: ValidateOptions = {}): Rule {
  const rule = validateWith(ruleSchema, value);
  if (forService !== undefined) refuseAny(scopeIssues(rule, []));
  return rule;
}
