import {
  canonicalAttribute,
  EXPERIMENT_DEFAULTS,
  RULE_DEFAULTS,
  ruleIdentity,
  shareRatio,
  type Experiment,
  type Group,
  type LimitRule,
  type Rule,
} from '@spillway/contracts';
import { detach } from '../match/detach';
import { EPSILON } from '../rate/meter';
import type { SideName } from './place';

type FixedLimit = LimitRule & { limit: number };

/** One version of a rule, as it holds for each group. */
export type Pair<R extends Rule = Rule> = Readonly<Record<Group, R>>;

export interface Division {
  /** The rule's own state, which outlasts the experiment: outside it, in control, in treatment. */
  readonly whole: readonly [Rule, Rule, Rule];
  /** For each side that also has state of its own. */
  readonly own: Partial<Record<SideName, Rule>>;
}

export function assignedBy(experiment: Experiment): string[] {
  return (experiment.by ?? EXPERIMENT_DEFAULTS.by).map((name) => detach(canonicalAttribute(name)));
}

export function switchedOff<R extends Rule>(rule: R): R {
  return { ...rule, mode: 'off' };
}

export function enforces({ mode = 'enforce' }: Rule): boolean {
  return mode === 'enforce';
}

/** Names a group's own counter, in this process and in a store. */
export function groupIdentity(rule: Rule, experiment: string, side: SideName): string {
  return `${ruleIdentity(rule)}|${experiment}|${side}`;
}

/** Rounded up, so that a small limit leaves each group something. The whole keeps the sum. */
function partOf(units: number, ratio: number): number {
  return units > 0 ? Math.max(1, Math.ceil(units * ratio - EPSILON)) : 0;
}

function burstOf(rule: FixedLimit): number | undefined {
  return rule.kind === 'rate' ? rule.burst : undefined;
}

/** A group without a share holds only forced requests, and the whole alone keeps those in bounds. */
function scaled(rule: FixedLimit, ratio: number): FixedLimit {
  if (ratio === 0) return rule;
  const { limit, queue } = rule;
  const burst = burstOf(rule);
  return {
    ...rule,
    limit: partOf(limit, ratio),
    ...(burst && { burst: partOf(burst, ratio) }),
    queue: queue && { ...queue, size: partOf(queue.size ?? RULE_DEFAULTS.queueSize, ratio) },
  };
}

/** What all sides together may have: more than the rule states only by the treatment's part of a rise. */
function together(
  { control, treatment }: Pair<FixedLimit>,
  ratio: number,
): { limit: number; burst?: number } {
  const raised = (before: number, after: number): number =>
    before + (ratio && partOf(after - before, ratio));
  const [before, after] = [burstOf(control), burstOf(treatment)];
  return {
    limit: raised(control.limit, treatment.limit),
    ...((before ?? after) && { burst: raised(before ?? control.limit, after ?? treatment.limit) }),
  };
}

function divideLimit(pair: Pair<FixedLimit>, experiment: Experiment): Division {
  const { control, treatment } = pair;
  const by = (control.by ?? []).map(canonicalAttribute);
  // A key that belongs to one group is already that group's own, and keeps its spending as it moves.
  if (assignedBy(experiment).every((name) => by.includes(name))) {
    return { whole: [control, control, treatment], own: {} };
  }
  // Only a total is divided. Another key, such as an address, may well have a single user behind it.
  const share = by.length === 0 ? shareRatio(experiment.share) : undefined;
  const sum = together(pair, share ?? 1);
  // The whole has one limit for all sides, since a lease holds for one. A side that is not enforced
  // stays out of it, or it would use up what the others are owed.
  const within = (rule: FixedLimit): Rule =>
    enforces(rule) ? { ...rule, ...sum } : switchedOff(rule);
  const asStated =
    enforces(control) && sum.limit === control.limit && sum.burst === burstOf(control);
  return {
    whole: [within(control), within(control), within(treatment)],
    own: {
      ...(!asStated && { outside: control }),
      control: share === undefined ? control : scaled(control, 1 - share),
      treatment: share === undefined ? treatment : scaled(treatment, share),
    },
  };
}

/**
 * How the groups share a rule. A limit's groups have their own counters within the rule's, which goes
 * on counting both. So starting, ramping or stopping an experiment gives back no spent unit.
 */
export function divide(pair: Pair, experiment: Experiment): Division {
  const { control, treatment } = pair;
  // Both groups load one process, so what follows from its health cannot be divided between them.
  const adapts = [control, treatment].some((rule) => 'limit' in rule && rule.limit === 'auto');
  if (adapts || control.kind === 'access' || control.kind === 'overload')
    return { whole: [control, control, treatment], own: {} };
  if (control.kind !== 'breaker') return divideLimit(pair as Pair<FixedLimit>, experiment);
  return { whole: [control, control, switchedOff(control)], own: { treatment } };
}
