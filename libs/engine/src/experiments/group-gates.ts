import { GROUPS, type Group, type Rule } from '@spillway/contracts';
import type { Treatment, Variants } from '../layers';
import type { Assigner } from './assigner';
import { divide, groupIdentity, switchedOff } from './division';

/** Marks a gate that holds one group's own counter or breakers. */
export interface GroupMark {
  readonly experiment: string;
  readonly name: Group;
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
  const groups = GROUPS.filter((name) => divisions[0]!.own[name]).map((name): GateSpec => {
    const on = divisions.map(({ own }) => own[name]!);
    const off = on.map(switchedOff);
    const identity = groupIdentity(control.rule, assigner.name, name);
    return {
      rule: on[0]!,
      variants: variantsOf(name === 'control' ? [off, on, off] : [off, off, on]),
      group: { experiment: assigner.name, name, identity },
    };
  });
  const whole = [0, 1, 2].map((side) => divisions.map((division) => division.whole[side]!));
  return [...groups, { rule: control.rule, variants: variantsOf(whole) }];
}
