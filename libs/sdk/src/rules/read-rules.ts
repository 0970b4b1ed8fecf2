import {
  LIMITS,
  nameSchema,
  policyShapeSchema,
  ruleSchema,
  type Policy,
  type Rule,
  type SkippedRule,
  type SnapshotEnvelope,
} from '@spillway/contracts';
import { z } from 'zod';
import { readFeatures, readPresets } from './read-degradation';
import { readBaggage, readExperiments } from './read-experiments';
import { readItem } from './read-item';
import { readSchedules } from './read-schedules';
import { readSla } from './read-sla';

const compiledRuleSchema = z.compile(ruleSchema);

/** What every rule has, whatever version of the server wrote it. */
const anyRuleSchema = z.object({ name: nameSchema, kind: z.string() });

function readRule(raw: unknown, index: number): Rule | SkippedRule {
  const read = readItem(compiledRuleSchema, raw, ['rules', index], anyRuleSchema);
  return 'novelty' in read ? { rule: read.outline.name, reason: read.novelty } : read.item;
}

type Raws = readonly unknown[];

/** The usual save edits rules where they stand. Then the others need not even be looked at. */
function readEdits(raws: Raws, previous: readonly Rule[] = [], before?: Raws): Rule[] | undefined {
  if (before?.length !== raws.length) return undefined;
  const rules = previous.slice();
  for (let index = 0; index < raws.length; index++) {
    if (Object.is(raws[index], before[index])) continue;
    const read = readRule(raws[index], index);
    if (!('kind' in read) || read.name !== rules[index]!.name) return undefined;
    rules[index] = read;
  }
  return rules;
}

function readAll(
  raws: Raws,
  previous: readonly Rule[] | undefined,
  before: Raws | undefined,
  skipped: SkippedRule[],
): Rule[] {
  const rules: Rule[] = [];
  const names = new Set<string>();
  const checked = new Map(before?.map((raw, index) => [raw, previous![index]!]));
  raws.forEach((raw, index) => {
    const read = checked.get(raw) ?? readRule(raw, index);
    const name = 'kind' in read ? read.name : read.rule;
    if (names.has(name)) throw new Error(`rules[${index}]: another rule is named "${name}"`);
    names.add(name);
    if ('kind' in read) {
      rules.push(read);
      return;
    }
    skipped.push(read);
    const last = previous?.find((rule) => rule.name === name);
    if (last) rules.push(last);
  });
  return rules;
}

/**
 * Reads a pushed policy. A rule, feature or preset that this version cannot read is skipped, and
 * its last version in `previous` stands in for it. Throws when the policy is malformed.
 * `before` is what the rules of `previous` were read from, one for one: a delta shares those objects.
 */
export function readRules(
  pushed: NonNullable<SnapshotEnvelope['policy']>,
  previous: Policy | undefined,
  before?: Raws,
): { policy: Policy; skipped: SkippedRule[] } {
  const raws = pushed.rules ?? [];
  if (raws.length > LIMITS.rules) throw new Error(`rules: past the limit of ${LIMITS.rules}`);
  const skipped: SkippedRule[] = Object.keys(pushed)
    .filter((field) => !Object.hasOwn(policyShapeSchema.shape, field))
    .map((field) => ({ rule: '(policy)', reason: `unknown field "${field.slice(0, 100)}"` }));
  const rules =
    readEdits(raws, previous?.rules, before) ?? readAll(raws, previous?.rules, before, skipped);
  const features = readFeatures(pushed.features, previous?.features);
  const presets = readPresets(pushed.presets, previous?.presets);
  const sla = readSla(pushed.sla, previous?.sla);
  const schedules = readSchedules(pushed.schedules, previous?.schedules);
  const experiments = readExperiments(pushed.experiments, previous?.experiments);
  const baggage = readBaggage(pushed.baggage, previous?.baggage);
  skipped.unshift(...experiments.skipped, ...baggage.skipped, ...sla.skipped, ...schedules.skipped);
  return {
    policy: {
      sla: sla.section,
      rules,
      features: features.section,
      presets: presets.section,
      schedules: schedules.section,
      experiments: experiments.section,
      baggage: baggage.section,
    },
    skipped: [...presets.skipped, ...skipped, ...features.skipped].slice(0, LIMITS.rules),
  };
}
