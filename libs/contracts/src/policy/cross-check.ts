import { LIMITS } from '../limits';
import { experimentIssues } from './experiment-issues';
import { slaIssues, slaRuleOutlines } from '../sla/check';
import { listOf } from './match';
import type { Policy } from './policy';
import { fieldIssue, type FieldIssue } from './policy-error';
import type { Preset } from './preset';
import type { Rule } from './rule';
import { BREAKER_WIDE_FIELDS, patchProblem, type RulePatches } from './rule-patch';
import { scheduleIssues } from './schedule-issues';

type Rules = ReadonlyMap<string, Rule>;

function overrideValues(rule: Rule): number {
  if (!('overrides' in rule)) return 0;
  return (rule.overrides ?? [])
    .flatMap((override) => Object.values(override.match))
    .reduce<number>((total, values) => total + listOf(values).length, 0);
}

function* ruleIssues(rules: readonly Rule[]): Generator<FieldIssue> {
  const names = new Set<string>();
  for (const [index, { name }] of rules.entries()) {
    const path = ['rules', index, 'name'];
    if (names.has(name)) yield fieldIssue(path, `another rule is named "${name}"`);
    if (/^(sla|preset)\./.test(name)) {
      yield fieldIssue(path, 'names that start with "sla." or "preset." are for generated rules');
    }
    names.add(name);
  }
  const values = rules.reduce((total, rule) => total + overrideValues(rule), 0);
  if (values > LIMITS.overrideValues) {
    yield fieldIssue(
      ['rules'],
      `${values} override values are past the limit of ${LIMITS.overrideValues}`,
    );
  }
}

function* patchIssues(
  path: PropertyKey[],
  rules: Rules,
  patches: RulePatches = {},
): Generator<FieldIssue> {
  for (const [name, patch] of Object.entries(patches)) {
    const rule = rules.get(name);
    const message = rule ? patchProblem(rule, patch) : `there is no rule named "${name}"`;
    if (message) yield fieldIssue([...path, name], message);
  }
}

function* presetIssues(
  preset: Preset,
  index: number,
  policy: Policy,
  rules: Rules,
): Generator<FieldIssue> {
  const at = (...path: PropertyKey[]): PropertyKey[] => ['presets', index, ...path];
  for (const field of ['name', 'level'] as const) {
    if (policy.presets!.slice(0, index).some((other) => other[field] === preset[field])) {
      yield fieldIssue(at(field), `another preset has the ${field} ${preset[field]}`);
    }
  }
  for (const name of Object.keys(preset.features ?? {})) {
    if (Object.hasOwn(policy.features ?? {}, name)) continue;
    yield fieldIssue(
      at('features', name),
      `give "${name}" its normal value under "features" first`,
    );
  }
  yield* patchIssues(at('rules'), rules, preset.rules);
  for (const [name, patch] of Object.entries(preset.except ? (preset.rules ?? {}) : {})) {
    const field = Object.keys(patch).find((field) => field in BREAKER_WIDE_FIELDS);
    const message =
      'holds for every caller of a breaker, so a preset with "except" cannot change it';
    if (field) yield fieldIssue(at('rules', name, field), message);
  }
  for (const [place, trigger] of (preset.triggers ?? []).entries()) {
    if (trigger.kind !== 'breaker-open' || rules.get(trigger.rule)?.kind === 'breaker') continue;
    yield fieldIssue(at('triggers', place, 'rule'), `there is no breaker named "${trigger.rule}"`);
  }
}

/** Faults that lie between the parts of a policy whose fields are each valid. */
export function* crossCheck(policy: Policy): Generator<FieldIssue> {
  yield* ruleIssues(policy.rules ?? []);
  yield* slaIssues(policy);
  const stated = [...slaRuleOutlines(policy.sla), ...(policy.rules ?? [])];
  const rules = new Map(stated.map((rule) => [rule.name, rule]));
  for (const [index, preset] of (policy.presets ?? []).entries()) {
    yield* presetIssues(preset, index, policy, rules);
  }
  yield* experimentIssues(policy);
  yield* scheduleIssues(policy, rules);
  for (const section of ['schedules', 'experiments'] as const) {
    for (const [index, layer] of (policy[section] ?? []).entries()) {
      yield* patchIssues([section, index, 'rules'], rules, layer.rules);
    }
  }
}
