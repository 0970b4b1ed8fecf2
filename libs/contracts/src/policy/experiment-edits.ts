// The server makes these edits, and the dashboard shows them first. A result still needs validating.
import { isSlaRule } from '../sla/plan';
import type { Experiment } from './experiment';
import type { Policy } from './policy';
import { patched, type RulePatches } from './rule-patch';
import type { Sla } from './sla';

export function findExperiment(policy: Policy | null, name?: string): Experiment | undefined {
  return policy?.experiments?.find((experiment) => experiment.name === name);
}

/** Puts `experiment` in the place of the one called `name`, or else last. Without it, removes that one. */
export function withExperiment(policy: Policy, name?: string, experiment?: Experiment): Policy {
  const { experiments: before = [], ...rest } = policy;
  const experiments = before.flatMap((other) => (other.name === name ? (experiment ?? []) : other));
  if (experiment && !findExperiment(policy, name)) experiments.push(experiment);
  return experiments.length > 0 ? { ...policy, experiments } : rest;
}

/** Generated rules are not in the policy, so their patches become the SLA's overrides. */
function withOverrides(sla: Sla, patches: RulePatches = {}): Sla {
  const before = sla.overrides?.rules;
  const changed = Object.entries(patches)
    .filter(([name]) => isSlaRule(name))
    .map(([name, patch]) => [name, { ...before?.[name], ...patch }] as const);
  if (changed.length === 0) return sla;
  const rules = { ...before, ...Object.fromEntries(changed) };
  return { ...sla, overrides: { ...sla.overrides, rules } };
}

/** Ends an experiment by giving everyone its treatment. */
export function promoted(policy: Policy, { name, rules, features }: Experiment): Policy {
  return {
    ...withExperiment(policy, name),
    ...(policy.rules && { rules: policy.rules.map((rule) => patched(rule, rules)) }),
    ...(policy.sla && { sla: withOverrides(policy.sla, rules) }),
    ...(features && { features: { ...policy.features, ...features } }),
  };
}
