import {
  fieldIssue,
  formatIssue,
  LIMITS,
  nameSchema,
  policyShapeSchema,
  ruleSchema,
  validateRule,
  type Policy,
  type PolicyError,
  type Rule,
  type SkippedRule,
  type SnapshotEnvelope,
} from '@spillway/contracts';
import { z } from 'zod';

/** What every rule has, whatever version of the server wrote it. */
const anyRuleSchema = z.object({ name: nameSchema, kind: z.string() });

/** Snapshots share unchanged rules by identity, so each is checked only once. */
const checked = new WeakMap<object, Rule>();

/** An unknown field, kind or choice: the mark of a newer server rather than of damage. */
function isNovelty({ code, path }: z.core.$ZodIssue): boolean {
  return code === 'unrecognized_keys' || code === 'invalid_value' || path[0] === 'kind';
}

function explain(invalidRule: unknown): Pick<PolicyError, 'issues'> {
  try {
    validateRule(invalidRule);
    return { issues: [] };
  } catch (error) {
    return error as PolicyError;
  }
}

function readRule(raw: unknown, index: number): Rule | SkippedRule {
  const known = checked.get(raw as object);
  if (known) return known;
  const { data, error } = ruleSchema.safeParse(raw);
  if (data) {
    checked.set(raw as object, data);
    return data;
  }
  const { issues } = explain(raw);
  const name = anyRuleSchema.safeParse(raw).data?.name;
  if (name && error.issues.some(isNovelty)) {
    return { rule: name, reason: issues.map(formatIssue).join('; ').slice(0, 500) };
  }
  const { path, message } = issues[0]!;
  throw new Error(formatIssue(fieldIssue(['rules', index, ...path], message)));
}

/** What each list of rules that was read without a skip came from. */
const sources = new WeakMap<readonly Rule[], readonly unknown[]>();

/** The usual save edits rules where they stand. Then the others need not even be looked at. */
function readEdits(raws: readonly unknown[], previous: readonly Rule[] = []): Rule[] | undefined {
  const before = sources.get(previous);
  if (before?.length !== raws.length) return undefined;
  const rules = previous.slice();
  for (let index = 0; index < raws.length; index++) {
    if (raws[index] === before[index]) continue;
    const read = readRule(raws[index], index);
    if (!('kind' in read) || read.name !== rules[index]!.name) return undefined;
    rules[index] = read;
  }
  return rules;
}

/**
 * Reads a pushed policy. A rule that this version cannot read is skipped, and its namesake in
 * `previous` stands in for it. Throws when the policy is malformed.
 */
export function readRules(
  pushed: NonNullable<SnapshotEnvelope['policy']>,
  previous: Policy | undefined,
): { policy: Policy; skipped: SkippedRule[] } {
  const raws = pushed.rules ?? [];
  if (raws.length > LIMITS.rules) throw new Error(`rules: past the limit of ${LIMITS.rules}`);
  const skipped: SkippedRule[] = Object.keys(pushed)
    .filter((field) => !Object.hasOwn(policyShapeSchema.shape, field))
    .map((field) => ({ rule: '(policy)', reason: `unknown field "${field.slice(0, 100)}"` }));
  const edited = readEdits(raws, previous?.rules);
  if (edited) {
    sources.set(edited, raws);
    return { policy: { rules: edited }, skipped: skipped.slice(0, LIMITS.rules) };
  }
  const rules: Rule[] = [];
  const names = new Set<string>();
  raws.forEach((raw, index) => {
    const read = readRule(raw, index);
    const name = 'kind' in read ? read.name : read.rule;
    if (names.has(name)) throw new Error(`rules[${index}]: another rule is named "${name}"`);
    names.add(name);
    if ('kind' in read) {
      rules.push(read);
      return;
    }
    skipped.push(read);
    const last = previous?.rules?.find((rule) => rule.name === name);
    if (last) rules.push(last);
  });
  if (skipped.length === 0) sources.set(rules, raws);
  return { policy: { rules }, skipped: skipped.slice(0, LIMITS.rules) };
}
