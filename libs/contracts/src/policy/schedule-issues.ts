import type { Policy } from './policy';
import { fieldIssue, type FieldIssue } from './policy-error';
import type { Rule } from './rule';

/** Names that a schedule repeats, or uses for what the policy does not have. */
export function* scheduleIssues(
  { schedules = [], features = {} }: Policy,
  rules: ReadonlyMap<string, Rule>,
): Generator<FieldIssue> {
  const names = new Set<string>();
  for (const [index, schedule] of schedules.entries()) {
    const issue = (path: PropertyKey[], message: string): FieldIssue =>
      fieldIssue(['schedules', index, ...path], message);
    if (names.has(schedule.name)) {
      yield issue(['name'], `another schedule is named "${schedule.name}"`);
    }
    names.add(schedule.name);
    for (const [place, name] of (schedule.factorOn ?? []).entries()) {
      const kind = rules.get(name)?.kind;
      if (kind === 'rate' || kind === 'concurrency') continue;
      yield issue(['factorOn', place], `there is no rate or concurrency rule named "${name}"`);
    }
    for (const name of Object.keys(schedule.features ?? {})) {
      if (Object.hasOwn(features, name)) continue;
      yield issue(['features', name], `give "${name}" its normal value under "features" first`);
    }
  }
}
