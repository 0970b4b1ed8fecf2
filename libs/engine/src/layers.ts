import {
  patched,
  patchFor,
  presetsUpTo,
  statedRules,
  type BreakerHold,
  type LiveState,
  type Match,
  type Policy,
  type Preset,
  type Rule,
} from '@spillway/contracts';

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
}

/** What is in force at one moment. */
export interface Resolved {
  /** As they hold for a request that no preset spares. */
  readonly rules: readonly Rule[];
  readonly variants: ReadonlyMap<string, Variants>;
  /** Lowest first. The last is the one that was activated. */
  readonly presets: readonly Preset[];
  /** When that one ends, on the server's clock. */
  readonly degradedUntilMs: number | undefined;
  /** The hold that wins comes first: one on a resource before one on a whole rule, then the newest. */
  readonly holds: readonly ActiveHold[];
  /** When this stops being true, on the server's clock. */
  readonly untilMs: number;
}

function withPresets(rule: Rule, presets: readonly Preset[]): Rule {
  return presets.reduce((result, preset) => patched(result, preset.rules), rule);
}

function variantsOf(rule: Rule, presets: readonly Preset[]): [string, Variants][] {
  const sparing = presets.filter((preset) => preset.except && patchFor(rule, preset.rules));
  if (sparing.length === 0) return [];
  const rules = Array.from({ length: 2 ** sparing.length }, (_, mask) => {
    const spared = sparing.filter((_, bit) => mask & (1 << bit));
    return withPresets(
      rule,
      presets.filter((preset) => !spared.includes(preset)),
    );
  });
  return [[rule.name, { excepts: sparing.map((preset) => preset.except!), rules }]];
}

function holdsOf(newestFirst: readonly LiveState[]): ActiveHold[] {
  return newestFirst
    .flatMap(({ patch: { hold }, owner, reason, expiresAtMs }) =>
      hold ? { ...hold, expiresAtMs, cause: `Held by ${owner}: ${reason}`.slice(0, 600) } : [],
    )
    .sort((a, b) => Number(a.resource === undefined) - Number(b.resource === undefined));
}

/**
 * The one place where the layers meet, in this order: the SLA's rules, the policy's rules,
 * presets by rising level, and operators' holds. Live state that has expired is left out.
 */
export function resolveLayers({ policy, live = [] }: Layers, serverNowMs: number): Resolved {
  const active = live
    .filter(({ expiresAtMs = Infinity }) => expiresAtMs > serverNowMs)
    .sort((a, b) => b.sinceMs - a.sinceMs);
  const degradation = active.find(({ patch }) => patch.degradation);
  const presets = presetsUpTo(policy.presets, degradation?.patch.degradation?.level ?? 0);
  const stated = statedRules(policy);
  return {
    rules: presets.length > 0 ? stated.map((rule) => withPresets(rule, presets)) : stated,
    variants: new Map(
      presets.length > 0 ? stated.flatMap((rule) => variantsOf(rule, presets)) : [],
    ),
    presets,
    degradedUntilMs: degradation?.expiresAtMs,
    holds: holdsOf(active),
    untilMs: active.reduce((first, state) => Math.min(first, state.expiresAtMs ?? first), Infinity),
  };
}
