import type { Policy } from './policy';
import { fieldIssue, type FieldIssue } from './policy-error';

/** Two experiments on one rule or feature would each spoil the other's comparison. */
export function* experimentIssues({
  experiments = [],
  features = {},
}: Policy): Generator<FieldIssue> {
  const names = new Set<string>();
  const owners = { rules: new Map<string, string>(), features: new Map<string, string>() };
  for (const [index, experiment] of experiments.entries()) {
    const issue = (path: string[], message: string): FieldIssue =>
      fieldIssue(['experiments', index, ...path], message);
    if (names.has(experiment.name)) {
      yield issue(['name'], `another experiment is named "${experiment.name}"`);
    }
    names.add(experiment.name);
    for (const section of ['rules', 'features'] as const) {
      for (const name of Object.keys(experiment[section] ?? {})) {
        const owner = owners[section].get(name);
        if (owner) yield issue([section, name], `the experiment "${owner}" already changes it`);
        else owners[section].set(name, experiment.name);
      }
    }
    for (const name of Object.keys(experiment.features ?? {})) {
      if (Object.hasOwn(features, name)) continue;
      yield issue(['features', name], `give "${name}" its normal value under "features" first`);
    }
  }
}
