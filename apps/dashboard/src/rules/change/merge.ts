import { canonicalJson, type Policy, type Preset, type Rule } from '@spillway/contracts';

export interface Merge<T> {
  merged: T;
  /** What both sides changed, each in its own way. There `merged` holds mine. */
  conflicts: string[];
}

export function same(a: unknown, b: unknown): boolean {
  return canonicalJson(a) === canonicalJson(b);
}

function mergeMaps<V>(
  [base, mine, theirs]: Map<string, V>[],
  reconcile: (base: V, mine: V, theirs: V) => V = (_base, own) => own,
): Merge<Map<string, V>> {
  const merged = new Map<string, V>();
  const conflicts: string[] = [];
  const [first, second] = same([...base!.keys()], [...mine!.keys()])
    ? [theirs, mine]
    : [mine, theirs];
  for (const key of new Set([...first!.keys(), ...second!.keys()])) {
    const [was, own, other] = [base!.get(key), mine!.get(key), theirs!.get(key)];
    let value = same(was, own) ? other : own;
    if (!same(was, own) && !same(was, other) && !same(own, other)) {
      conflicts.push(key);
      if (was && own && other) value = reconcile(was, own, other);
    }
    if (value !== undefined) merged.set(key, value);
  }
  return { merged, conflicts };
}

/** Applies my changes to `base` on top of theirs, field by field. */
export function mergeFields<T extends object>(base: T, mine: T, theirs: T): T {
  const { merged } = mergeMaps([base, mine, theirs].map((side) => new Map(Object.entries(side))));
  return Object.fromEntries(merged) as T;
}

/** Fields of different kinds of rule do not mix. The result may still need validating. */
export function mergeRule(base: Rule, mine: Rule, theirs: Rule): Rule {
  return mine.kind === theirs.kind ? mergeFields(base, mine, theirs) : mine;
}

/**
 * Applies my changes to `base` on top of theirs, item by item. A conflict is the name of a rule, or
 * words such as "feature search" or "the SLA".
 */
export function mergePolicies(base: Policy, mine: Policy, theirs: Policy): Merge<Policy> {
  const conflicts: string[] = [];
  function part<V>(
    itemsOf: (policy: Policy) => [string, V][] | undefined,
    label: (key: string) => string,
    reconcile?: (base: V, mine: V, theirs: V) => V,
  ): Map<string, V> {
    const sides = [base, mine, theirs].map((side) => new Map(itemsOf(side)));
    const merge = mergeMaps(sides, reconcile);
    conflicts.push(...merge.conflicts.map(label));
    return merge.merged;
  }
  const named = <V extends { name: string }>(list: V[] = []): [string, V][] =>
    list.map((item) => [item.name, item]);

  const rules = part(({ rules }) => named(rules), String, mergeRule);
  const others = part(
    ({ rules, features, presets, schedules, experiments, ...rest }) => Object.entries(rest),
    (section) => (section === 'sla' ? 'the SLA' : section),
  );
  const features = part(
    ({ features = {} }) => Object.entries(features),
    (name) => `feature ${name}`,
  );
  const presets = part(
    ({ presets }) => presets?.map((preset): [string, Preset] => [String(preset.level), preset]),
    (level) => `the preset of level ${level}`,
    mergeFields,
  );
  const schedules = part(
    ({ schedules }) => named(schedules),
    (name) => `schedule ${name}`,
  );
  const experiments = part(
    ({ experiments }) => named(experiments),
    (name) => `experiment ${name}`,
    mergeFields,
  );
  const merged: Policy = {
    ...Object.fromEntries(others),
    rules: [...rules.values()],
    ...(features.size > 0 && { features: Object.fromEntries(features) }),
    ...(presets.size > 0 && { presets: [...presets.values()] }),
    ...(schedules.size > 0 && { schedules: [...schedules.values()] }),
    ...(experiments.size > 0 && { experiments: [...experiments.values()] }),
  };
  return { merged, conflicts };
}

export function findRule(policy: Policy, name: string | undefined): Rule | undefined {
  return policy.rules?.find((rule) => rule.name === name);
}

/** Puts `rule` in the place of the one called `name`, or else last. Without `rule`, removes it. */
export function withRule(policy: Policy, name: string | undefined, rule?: Rule): Policy {
  const rules = policy.rules ?? [];
  const index = rules.findIndex((other) => other.name === name);
  const added = rule ? [rule] : [];
  return {
    ...policy,
    rules: index < 0 ? [...rules, ...added] : rules.toSpliced(index, 1, ...added),
  };
}
