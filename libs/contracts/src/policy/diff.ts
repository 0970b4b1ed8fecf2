import { z } from 'zod';
import { canonicalJson } from '../canonical-json';
import type { Policy } from './policy';
import { resettingFields } from './rule-identity';

export const policyChangeSchema = z.object({
  /** The part of the policy, such as `rules`. */
  section: z.string(),
  name: z.string(),
  change: z.enum(['added', 'removed', 'changed']),
  fields: z.array(
    z.object({ field: z.string(), before: z.unknown().optional(), after: z.unknown().optional() }),
  ),
  /** The changed fields that start the rule's counters, queue or breakers afresh. */
  resets: z.array(z.string()),
});
export type PolicyChange = z.infer<typeof policyChangeSchema>;

function changedFields(before: object = {}, after: object = {}): PolicyChange['fields'] {
  const [old, next] = [before, after] as Record<string, unknown>[];
  return [...new Set([...Object.keys(after), ...Object.keys(before)])]
    .filter((field) => field !== 'name')
    .map((field) => ({ field, before: old![field], after: next![field] }))
    .filter(({ before, after }) => canonicalJson(before) !== canonicalJson(after));
}

function diffSection<T extends { name: string }>(
  section: string,
  before: readonly T[] = [],
  after: readonly T[] = [],
  resets: (before: T, after: T) => string[] = () => [],
): PolicyChange[] {
  const old = new Map(before.map((item) => [item.name, item]));
  const next = new Map(after.map((item) => [item.name, item]));
  return [...new Set([...next.keys(), ...old.keys()])].flatMap((name): PolicyChange[] => {
    const [was, is] = [old.get(name), next.get(name)];
    // Most items of a large policy are as they were, to the letter.
    if (JSON.stringify(was) === JSON.stringify(is)) return [];
    const fields = changedFields(was, is);
    if (!was || !is)
      return [{ section, name, change: is ? 'added' : 'removed', fields, resets: [] }];
    if (fields.length === 0) return [];
    return [{ section, name, change: 'changed', fields, resets: resets(was, is) }];
  });
}

/** What differs between two policies, item by item. Order within a section is not a difference. */
export function diffPolicies(before: Policy | null, after: Policy | null): PolicyChange[] {
  const features = (policy: Policy | null): { name: string; value: unknown }[] =>
    Object.entries(policy?.features ?? {}).map(([name, value]) => ({ name, value }));
  const baggage = (policy: Policy | null): { name: string }[] =>
    policy?.baggage ? [{ name: 'baggage', ...policy.baggage }] : [];
  const sla = (policy: Policy | null): { name: string }[] =>
    policy?.sla ? [{ name: 'SLA', ...policy.sla }] : [];
  const signals = (policy: Policy | null): { name: string }[] =>
    Object.entries(policy?.scaleSignals ?? {}).flatMap(([direction, signal]) =>
      signal ? [{ name: `scale-${direction} signal`, ...signal }] : [],
    );
  return [
    ...diffSection('sla', sla(before), sla(after)),
    ...diffSection('rules', before?.rules, after?.rules, resettingFields),
    ...diffSection('features', features(before), features(after)),
    ...diffSection('presets', before?.presets, after?.presets),
    ...diffSection('schedules', before?.schedules, after?.schedules),
    ...diffSection('experiments', before?.experiments, after?.experiments),
    ...diffSection('baggage', baggage(before), baggage(after)),
    ...diffSection('scaleSignals', signals(before), signals(after)),
  ];
}
