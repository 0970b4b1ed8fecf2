import { z } from 'zod';
import { canonicalJson } from '../canonical-json';
import type { Policy } from './policy';
import type { Rule } from './rule';

/** An edit on trial: what differs from the saved policy. Its reader checks the content. */
export const trialSchema = z.object({
  summary: z.string(),
  /** Added and changed rules, whole. */
  rules: z.array(z.looseObject({ name: z.string() })),
  removed: z.array(z.string()),
  /** The names of all rules, when the edit moves one or adds one anywhere but last. */
  order: z.array(z.string()).optional(),
  /** The policy's other fields that it changes, whole. Null removes one. */
  sections: z.record(z.string(), z.unknown()),
  /** Those that are pushed in another form than they are saved in, as they will be saved. */
  written: z.record(z.string(), z.unknown()).optional(),
});
export type Trial = z.infer<typeof trialSchema>;

/** A trial that ran out or was reverted. `withEdit` makes its edit again. */
export const revertedTrialSchema = z.object({
  owner: z.string(),
  sinceMs: z.number(),
  edit: trialSchema.omit({ written: true }),
});
export type RevertedTrial = z.infer<typeof revertedTrialSchema>;

const same = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);
const namesIn = ({ rules = [] }: Policy): string[] => rules.map(({ name }) => name);

function byName(rules: readonly { name: string }[] = []): Map<string, Rule> {
  return new Map(rules.map((rule) => [rule.name, rule as Rule]));
}

/** The fields that differ, as `after` has them. One that it lacks is null. */
function differences(before: object = {}, after: object = {}): Record<string, unknown> {
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const fields = [...new Set([...old.keys(), ...next.keys()])];
  const changed = fields.filter((field) => !same(old.get(field), next.get(field)));
  return Object.fromEntries(changed.map((field) => [field, next.get(field) ?? null]));
}

function overlaid<T extends object>(base: T, fields: Record<string, unknown>): T {
  const entries = Object.entries({ ...base, ...fields });
  return Object.fromEntries(entries.filter(([, value]) => value !== null)) as T;
}

/** What turns `before` into `after`. */
export function editBetween(before: Policy, after: Policy): Omit<Trial, 'summary'> {
  const [old, next] = [byName(before.rules), byName(after.rules)];
  const edit = {
    rules: [...next.values()].filter((rule) => !same(rule, old.get(rule.name))),
    removed: namesIn(before).filter((name) => !next.has(name)),
    sections: differences({ ...before, rules: undefined }, { ...after, rules: undefined }),
  };
  const order = namesIn(after);
  return same(namesIn(withEdit(before, edit)), order) ? edit : { ...edit, order };
}

/** The policy that confirming the trial would save. */
export function withEdit(policy: Policy, edit: Omit<Trial, 'summary'> | undefined): Policy {
  if (!edit) return policy;
  const rules = new Map([...byName(policy.rules), ...byName(edit.rules)]);
  for (const name of edit.removed) rules.delete(name);
  const names = new Set([...(edit.order ?? []), ...rules.keys()]);
  const ordered = [...names].flatMap((name) => rules.get(name) ?? []);
  return { ...overlaid(policy, edit.sections), rules: ordered };
}

/**
 * Puts what the trial changes in `saved` over `scheduled`, field by field. A rule that it removes is
 * only switched off, so that it still has its counts when the trial reverts.
 */
export function withTrialOnTop(scheduled: Policy, saved: Policy, trial: Trial | undefined): Policy {
  if (!trial) return scheduled;
  const [before, tried, removed] = [
    byName(saved.rules),
    byName(trial.rules),
    new Set(trial.removed),
  ];
  const rules = (scheduled.rules ?? []).map((rule) => {
    const own = tried.get(rule.name);
    return own ? overlaid(rule, differences(before.get(rule.name), own)) : rule;
  });
  const off = [...before.values()]
    .filter(({ name }) => removed.has(name))
    .map((rule): Rule => ({ ...rule, mode: 'off' }));
  const features = differences(saved.features, overlaid(saved, trial.sections).features);
  return {
    ...scheduled,
    rules: [...rules, ...off],
    features: overlaid(scheduled.features ?? {}, features),
  };
}
