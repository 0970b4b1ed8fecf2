import { patched, presetsUpTo, schedulesAt, statedRules, trialIn } from '@spillway/contracts';
import { withEdit, withSchedules, withTrialOnTop } from '@spillway/contracts';
import type { LiveState, Policy, Rule } from '@spillway/contracts';
import type { ActiveDrill, ActiveHold, Resolved } from './resolved';
import { versionsOf } from './rule-versions';

export { divide } from './experiments/division';
export type * from './resolved';

/** Everything that the layers are made from. */
export interface Layers {
  policy: Policy;
  live?: readonly LiveState[];
}

function inShadow(rule: Rule): Rule {
  return rule.kind === 'access' || rule.mode === 'off' ? rule : { ...rule, mode: 'shadow' };
}

function holdsOf(newestFirst: readonly LiveState[]): ActiveHold[] {
  return newestFirst
    .flatMap(({ patch: { hold }, owner, reason, expiresAtMs }) =>
      hold ? { ...hold, expiresAtMs, cause: `Held by ${owner}: ${reason}`.slice(0, 600) } : [],
    )
    .sort((a, b) => Number(a.resource === undefined) - Number(b.resource === undefined));
}

/** A drill without an end is none. */
function drillOf(newestFirst: readonly LiveState[]): ActiveDrill | undefined {
  return newestFirst.flatMap(({ id, patch: { drill }, sinceMs, expiresAtMs }) =>
    drill && expiresAtMs ? { ...drill, id, sinceMs, expiresAtMs } : [],
  )[0];
}

/** The one place where the layers meet. A later one wins, and expired live state is left out. */
export function resolveLayers({ policy: saved, live = [] }: Layers, serverNowMs: number): Resolved {
  const active = live
    .filter(({ expiresAtMs = Infinity }) => expiresAtMs > serverNowMs)
    .sort((a, b) => b.sinceMs - a.sinceMs);
  // A trial may edit any part of the policy, so every layer reads the edited one.
  const trial = trialIn(active)?.patch.trial;
  const edited = withEdit(saved, trial);

  // 1. The SLA's rules, and 2. the policy's own.
  const stated = edited.sla ? { ...edited, rules: statedRules(edited) as Rule[] } : edited;
  // 3. Schedules.
  const { inForce: schedules, untilMs } = schedulesAt(edited.schedules, serverNowMs);
  // 4. The fields that the trial changes.
  const policy = withTrialOnTop(withSchedules(stated, schedules), saved, trial);
  // 5. Experiments, for their treatment groups.
  const stopped = new Set(active.map(({ patch }) => patch.experiment?.name));
  const experiments = (policy.experiments ?? []).filter(({ name }) => !stopped.has(name));
  // 6. Presets by rising level, and 7. the shadow switch, over every version of a rule.
  const degradation = active.find(({ patch }) => patch.degradation);
  const presets = presetsUpTo(policy.presets, degradation?.patch.degradation?.level ?? 0);
  const shadow = active.some(({ patch }) => patch.shadow);
  const { rules, variants, treatments } = versionsOf(
    policy.rules ?? [],
    experiments,
    presets,
    (rule, unspared) => {
      for (const preset of unspared) rule = patched(rule, preset.rules);
      return shadow ? inShadow(rule) : rule;
    },
  );
  // 8. Operators' holds on breakers.
  const holds = holdsOf(active);
  // 9. A drill, which changes no rule and acts on what they admit.
  const drill = drillOf(active);

  return {
    rules,
    variants,
    treatments,
    policy,
    schedules,
    experiments,
    presets,
    degradedUntilMs: degradation?.expiresAtMs,
    shadow,
    holds,
    drill,
    untilMs: active.reduce((first, state) => Math.min(first, state.expiresAtMs ?? first), untilMs),
  };
}
