import {
  patched,
  presetRuleName,
  presetsUpTo,
  type LivePatch,
  type LiveState,
  type Policy,
  type Preset,
  type Rule,
} from '@spillway/contracts';

export const LEVELS = [1, 2, 3] as const;
export const DEGRADED_COLOR = 'grape';

export type Active = LiveState & NonNullable<LivePatch['degradation']>;

/** The degradation among a service's live state, if it has one. */
export function activeIn(live: readonly LiveState[] = []): Active | undefined {
  const state = live.find(({ patch }) => patch.degradation);
  return state && { ...state, ...state.patch.degradation! };
}

/** The highest preset at or below `level`. */
export function presetAt(presets: readonly Preset[] | undefined, level = 0): Preset | undefined {
  return presetsUpTo(presets, level).at(-1);
}

/** The level whose refusals are reported under the name `rule`, which is then no rule of the policy. */
export function refusingLevel(rule: string | undefined): number | undefined {
  return LEVELS.find((level) => presetRuleName({ level }) === rule);
}

/** A rule as it holds at `level`, for a request that no preset spares. */
export function ruleAt(rule: Rule, { presets }: Policy, level = 0): Rule {
  return presetsUpTo(presets, level).reduce((result, { rules }) => patched(result, rules), rule);
}
