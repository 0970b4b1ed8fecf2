import type { Rule } from '@spillway/contracts';
import type { Treatment, Variants } from '../layers';
import type { Assigner } from './assigner';
import { divide, groupIdentity, switchedOff } from './division';
import { SIDE_OF, SIDES, type SideName } from './place';

/** Marks a gate that holds one side's own counter or breakers. */
export interface GroupMark {
  readonly experiment: string;
  readonly name: SideName;
  readonly identity: string;
}

export interface GateSpec {
  readonly rule: Rule;
  readonly variants: Variants | undefined;
  readonly group?: GroupMark;
}

/** The gates of a rule under an experiment: those of its groups, and then its own. */
export function groupGates(
  control: GateSpec,
  treatment: Treatment,
  assigner: Assigner,
): GateSpec[] {
  const excepts = control.variants?.excepts ?? [];
  const treated = treatment.variants?.rules ?? [treatment.rule];
  const divisions = (control.variants?.rules ?? [control.rule]).map((version, index) =>
    divide({ control: version, treatment: treated[index]! }, assigner.experiment),
  );
  const variantsOf = (sides: Rule[][]): Variants => ({ excepts, rules: sides.flat(), assigner });
  const apart = SIDES.filter((name) => divisions.some(({ own }) => own[name]));
  const groups = apart.map((name): GateSpec => {
    const on = divisions.map(({ own }) => own[name] ?? switchedOff(control.rule));
    const identity = groupIdentity(control.rule, assigner.name, name);
    return {
      rule: on[0]!,
      variants: variantsOf(SIDES.map((side) => (side === name ? on : on.map(switchedOff)))),
      group: { experiment: assigner.name, name, identity },
    };
  });
  const whole = SIDES.map((side) => divisions.map((division) => division.whole[SIDE_OF[side]]));
  return [...groups, { rule: control.rule, variants: variantsOf(whole) }];
}
