import { ruleIdentity, type Group, type LimitRule } from '@spillway/contracts';
import type { Attributes } from '../decision';
import { resolveLayers, type Layers } from '../layers';
import { requestWith, SERVER_SURROUNDINGS } from '../limit/lookup';
import { divide, groupIdentity } from './division';
import { Experiments } from './experiments';
import { SIDE_OF, SIDES, type SideName } from './place';

export interface NamedCounter {
  readonly identity: string;
  /** With the limit that it holds the request to. */
  readonly rule: LimitRule;
}

export interface RuleCounters {
  /** Set when the request takes part in an experiment that changes the rule. */
  readonly taking?: { experiment: string; group: Group };
  /** Those that the request spends from, and those that only other requests do. */
  readonly met: readonly NamedCounter[];
  readonly others: readonly NamedCounter[];
}

/** How a server finds a rule's counters. Without `group`, the request is assigned as by an instance. */
export function countersFor(
  rule: LimitRule,
  layers: Layers,
  nowMs: number,
  attributes: Attributes,
  group?: Group,
): RuleCounters {
  const identity = ruleIdentity(rule);
  const treatment = resolveLayers(layers, nowMs).treatments.get(rule.name);
  if (!treatment) return { met: [{ identity, rule }], others: [] };
  const { experiment } = treatment;
  const experiments = new Experiments(SERVER_SURROUNDINGS);
  experiments.apply({}, [experiment]);
  group ??= experiments.groupsOf(requestWith(attributes))[0]?.[1];
  const { whole, own } = divide({ control: rule, treatment: treatment.rule }, experiment);
  const side = group ?? 'outside';
  const ownOf = (names: readonly SideName[]): NamedCounter[] =>
    names
      .filter((name) => own[name])
      .map((name) => ({
        identity: groupIdentity(rule, experiment.name, name),
        rule: own[name] as LimitRule,
      }));
  return {
    taking: group && { experiment: experiment.name, group },
    met: [...ownOf([side]), { identity, rule: whole[SIDE_OF[side]] as LimitRule }],
    others: ownOf(SIDES.filter((name) => name !== side)),
  };
}
