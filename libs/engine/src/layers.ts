import {
  patched,
  patchFor,
  presetsUpTo,
  schedulesAt,
  statedRules,
  trialIn,
  withEdit,
  withSchedules,
  withTrialOnTop,
  type BreakerHold,
  type Experiment,
  type LiveState,
  type Match,
  type Policy,
  type Preset,
  type Rule,
} from '@spillway/contracts';
import type { Assigner } from './experiments/assigner';

/** Everything that the layers are made from. */
export interface Layers {
  policy: Policy;
  live?: readonly LiveState[];
}

export interface ActiveHold extends BreakerHold {
  readonly cause: string;
  readonly expiresAtMs: number | undefined;
}

/** The versions of a rule that presets change for some requests and not for others. */
export interface Variants<R extends Rule = Rule> {
  readonly excepts: readonly (Match | Match[])[];
  /** Bit `i` of the index is set for a request that `excepts[i]` spares. */
  readonly rules: readonly R[];
  /** With one, `rules` holds those versions three times: outside its experiment, and for each group. */
  readonly assigner?: Assigner;
}

/** A rule as it holds for an experiment's treatment group. */
export interface Treatment {
  readonly experiment: Experiment;
  readonly rule: Rule;
  readonly variants: Variants | undefined;
}

/** What is in force at one moment. */
export interface Resolved {
  /** As schedules and a trial leave it, with the SLA's rules among its own. */
  readonly policy: Policy;
  /** As they hold for a request that no preset spares. */
  readonly rules: readonly Rule[];
  readonly variants: ReadonlyMap<string, Variants>;
  /** Those that are neither paused nor halted. */
  readonly experiments: readonly Experiment[];
  /** By the name of the rule. */
  readonly treatments: ReadonlyMap<string, Treatment>;
  /** Lowest first. The last is the one that was activated. */
  readonly presets: readonly Preset[];
  /** When that one ends, on the server's clock. */
  readonly degradedUntilMs: number | undefined;
  /** The hold that wins comes first: one on a resource before one on a whole rule, then the newest. */
  readonly holds: readonly ActiveHold[];
  /** Whether the shadow switch is on. `rules` follow it already, and presets' refusals must too. */
  readonly shadow: boolean;
  /** When this stops being true, on the server's clock. */
  readonly untilMs: number;
}

function inShadow(rule: Rule): Rule {
  return rule.kind === 'access' || rule.mode === 'off' ? rule : { ...rule, mode: 'shadow' };
}

function withPresets(rule: Rule, presets: readonly Preset[], shadow: boolean): Rule {
  const degraded = presets.reduce((result, preset) => patched(result, preset.rules), rule);
  return shadow ? inShadow(degraded) : degraded;
}

function variantsOf(rule: Rule, presets: readonly Preset[], shadow: boolean): [string, Variants][] {
  const sparing = presets.filter((preset) => preset.except && patchFor(rule, preset.rules));
  if (sparing.length === 0) return [];
  const rules = Array.from({ length: 2 ** sparing.length }, (_, mask) => {
    const spared = sparing.filter((_, bit) => mask & (1 << bit));
    return withPresets(
      rule,
      presets.filter((preset) => !spared.includes(preset)),
      shadow,
    );
  });
  return [[rule.name, { excepts: sparing.map((preset) => preset.except!), rules }]];
}

function treatmentsOf(
  experiment: Experiment,
  stated: readonly Rule[],
  presets: readonly Preset[],
  shadow: boolean,
): [string, Treatment][] {
  return stated
    .filter((rule) => patchFor(rule, experiment.rules))
    .map((control) => {
      const rule = patched(control, experiment.rules);
      const variants = variantsOf(rule, presets, shadow)[0]?.[1];
      return [rule.name, { experiment, rule: withPresets(rule, presets, shadow), variants }];
    });
}

function holdsOf(newestFirst: readonly LiveState[]): ActiveHold[] {
  return newestFirst
    .flatMap(({ patch: { hold }, owner, reason, expiresAtMs }) =>
      hold ? { ...hold, expiresAtMs, cause: `Held by ${owner}: ${reason}`.slice(0, 600) } : [],
    )
    .sort((a, b) => Number(a.resource === undefined) - Number(b.resource === undefined));
}

/**
 * The one place where the layers meet, in this order: the SLA's rules, the policy's rules, schedules,
 * a trial, experiments, presets by rising level, the shadow switch, and operators' holds. Live state
 * that has expired is left out.
 */
export function resolveLayers({ policy: saved, live = [] }: Layers, serverNowMs: number): Resolved {
  const active = live
    .filter(({ expiresAtMs = Infinity }) => expiresAtMs > serverNowMs)
    .sort((a, b) => b.sinceMs - a.sinceMs);
  // A trial may edit any part of the policy, so the layers below it read the edited one too.
  const trial = trialIn(active)?.patch.trial;
  const edited = withEdit(saved, trial);
  const schedules = schedulesAt(edited.schedules, serverNowMs);
  const scheduled = withSchedules(
    { ...edited, rules: statedRules(edited) as Rule[] },
    schedules.inForce,
  );
  const policy = withTrialOnTop(scheduled, saved, trial);
  const degradation = active.find(({ patch }) => patch.degradation);
  const presets = presetsUpTo(policy.presets, degradation?.patch.degradation?.level ?? 0);
  const shadow = active.some(({ patch }) => patch.shadow);
  const stated = policy.rules ?? [];
  const stopped = new Set(active.map(({ patch }) => patch.experiment?.name));
  const experiments = (policy.experiments ?? []).filter(({ name }) => !stopped.has(name));
  return {
    policy,
    rules:
      presets.length > 0 || shadow
        ? stated.map((rule) => withPresets(rule, presets, shadow))
        : stated,
    variants: new Map(
      presets.length > 0 ? stated.flatMap((rule) => variantsOf(rule, presets, shadow)) : [],
    ),
    experiments,
    treatments: new Map(experiments.flatMap((one) => treatmentsOf(one, stated, presets, shadow))),
    presets,
    degradedUntilMs: degradation?.expiresAtMs,
    holds: holdsOf(active),
    shadow,
    untilMs: active.reduce(
      (first, state) => Math.min(first, state.expiresAtMs ?? first),
      schedules.untilMs,
    ),
  };
}
