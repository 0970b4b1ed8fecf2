import {
  listOf,
  presetsUpTo,
  TRIGGER_DEFAULTS,
  type Feature,
  type Match,
  type Policy,
  type Preset,
  type Rule,
  type RulePatch,
  type Trigger,
} from '@spillway/contracts';
import { plural } from '../format/figures';
import { formatSpan } from '../format/time';
import { findRule } from '../rules/change/merge';
import { alternatives, describeRule, span } from '../rules/describe-rule';
import { ruleAt, type Active } from './active';

export interface Effect {
  kind: 'feature' | 'rule' | 'refuse' | 'readOnly' | 'spare';
  text: string;
}

const MODES = {
  enforce: 'is enforced',
  shadow: 'goes into shadow, and refuses nothing',
  off: 'is switched off',
};

/** `off`, or `“high”, but “low” when network is 2g`. */
export function describeFeature(feature: Feature): string {
  if (typeof feature === 'boolean') return feature ? 'on' : 'off';
  if (typeof feature === 'number') return String(feature);
  if (typeof feature === 'string') return `“${feature}”`;
  const cases = feature.cases.map(
    ({ match, value }) => `${describeFeature(value)} when ${alternatives(match)}`,
  );
  return describeFeature(feature.value) + (cases.length ? `, but ${cases.join('; else ')}` : '');
}

function describeSetting(value: RulePatch[keyof RulePatch]): string {
  if (Array.isArray(value)) return plural(value.length, 'override');
  if (typeof value !== 'object') return value!.toLocaleString('en');
  return `a wait of ${span(value.maxWait)}${value.size ? ` for ${plural(value.size, 'call')}` : ''}`;
}

/** `before` is the rule as the level below leaves it, where that is known. */
export function describePatch(name: string, patch: RulePatch, before?: Rule): string {
  const { mode, ...settings } = patch;
  const changes = Object.entries(settings).map(([field, value]) => {
    const was = (before as RulePatch | undefined)?.[field as keyof RulePatch];
    const from = was === undefined ? '' : ` from ${describeSetting(was)}`;
    return `${field}${from} to ${describeSetting(value)}`;
  });
  const parts = [mode && MODES[mode], changes.length > 0 && `changes ${changes.join(', ')}`];
  const text = `Rule ${name} ${parts.filter(Boolean).join(' and ') || 'stays as it is'}.`;
  const after = before && ({ ...before, ...patch } as Rule);
  return after && (after.mode ?? 'enforce') === 'enforce' ? `${text} ${describeRule(after)}` : text;
}

/** A preset's own changes. With `policy`, a changed rule is also said in full. */
export function effectsOf(preset: Preset, policy?: Policy): Effect[] {
  const effects: Effect[] = [];
  const add = (kind: Effect['kind'], text: string): number => effects.push({ kind, text });
  for (const [name, feature] of Object.entries(preset.features ?? {})) {
    add('feature', `Feature ${name} is ${describeFeature(feature)}.`);
  }
  for (const [name, patch] of Object.entries(preset.rules ?? {})) {
    const rule = policy && findRule(policy, name);
    add('rule', describePatch(name, patch, rule && ruleAt(rule, policy, preset.level - 1)));
  }
  for (const match of listOf<Match>(preset.refuse)) {
    add('refuse', `Requests get a 503 when ${alternatives(match)}.`);
  }
  if (preset.readOnly) {
    add(
      'readOnly',
      'The service is read-only: it refuses methods other than GET, HEAD and OPTIONS, and calls marked as writes.',
    );
  }
  const spared = alternatives(preset.except);
  if (spared && effects.length > 0) {
    add('spare', `Requests are spared these changes when ${spared}.`);
  }
  return effects;
}

/** The presets in force at `level`, highest first, less the features that a higher one sets for all. */
export function presetsInForce(presets: readonly Preset[] | undefined, level: number): Preset[] {
  const settled = new Set<string>();
  return presetsUpTo(presets, level)
    .reverse()
    .map((preset) => {
      const features = Object.entries(preset.features ?? {}).filter(([name]) => !settled.has(name));
      if (!alternatives(preset.except)) for (const [name] of features) settled.add(name);
      return { ...preset, features: Object.fromEntries(features) };
    });
}

/** A feature's value at `level`, then what those whom a preset spares get instead. */
export function featureAt(name: string, policy: Policy, level: number): string {
  let text = '';
  for (const { features = {}, except } of presetsUpTo(policy.presets, level).reverse()) {
    if (!Object.hasOwn(features, name)) continue;
    text += describeFeature(features[name]!);
    const spared = alternatives(except);
    if (!spared) return text;
    text += `; when ${spared}: `;
  }
  return text + describeFeature(policy.features![name]!);
}

function condition(trigger: Trigger): string {
  const of = 'resource' in trigger && trigger.resource ? ` of ${trigger.resource}` : '';
  switch (trigger.kind) {
    case 'p99':
      return `P99${of} is above ${span(trigger.above)}`;
    case 'error-rate':
      return `the error rate${of} is above ${trigger.above}`;
    case 'qps':
      return `admitted traffic${of} is above ${plural(trigger.above, 'call')} a second`;
    case 'cpu':
      return `CPU use is above ${trigger.above}`;
    case 'event-loop-delay':
      return `event-loop delay is above ${span(trigger.above)}`;
    case 'breaker-open':
      return `breaker ${trigger.rule}${of} is open`;
  }
}

export function describeTrigger(trigger: Trigger): string {
  return `When ${condition(trigger)} for ${span(trigger.for ?? TRIGGER_DEFAULTS.for)}.`;
}

export function calmSpell(preset: Preset): string {
  return span(preset.recoverAfter ?? TRIGGER_DEFAULTS.recoverAfter);
}

/** What will end a degradation. `preset` is the one in force, where that is known. */
export function describeEnd(active: Active, nowMs: number, preset?: Preset): string {
  if (active.automatic) {
    return `Steps down a level after ${preset ? `${calmSpell(preset)} of calm` : 'a calm spell'}.`;
  }
  if (active.expiresAtMs === undefined) return 'Lasts until someone recovers it.';
  return `Ends by itself in ${formatSpan(active.expiresAtMs - nowMs)}.`;
}
