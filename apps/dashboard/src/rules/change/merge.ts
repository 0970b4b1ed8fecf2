import { canonicalJson, type Policy, type Rule } from '@spillway/contracts';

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

/** Applies my changes to `base` on top of theirs. A conflict is the name of a rule, or of a schedule, or the SLA. */
export function mergePolicies(base: Policy, mine: Policy, theirs: Policy): Merge<Policy> {
  const { merged, conflicts } = mergeMaps(
    [base, mine, theirs].map(({ rules = [] }) => new Map(rules.map((rule) => [rule.name, rule]))),
    mergeRule,
  );
  const slas = [base, mine, theirs].map(({ sla }) => new Map([['the SLA', sla]]));
  conflicts.push(...mergeMaps(slas).conflicts);
  const policy = { ...mergeFields(base, mine, theirs), rules: [...merged.values()] };
  const timed = mergeMaps(
    [base, mine, theirs].map(
      ({ schedules = [] }) => new Map(schedules.map((one) => [`schedule ${one.name}`, one])),
    ),
  );
  if (timed.merged.size > 0) policy.schedules = [...timed.merged.values()];
  else delete policy.schedules;
  return { merged: policy, conflicts: [...conflicts, ...timed.conflicts] };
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
