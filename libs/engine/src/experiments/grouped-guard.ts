import { BreakerGate } from '../breaker/breaker-gate';
import type { PlainCall } from '../breaker/plain-call';
import type { Attributes } from '../decision';
import type { Gate } from '../pipeline/gate';
import type { Plan } from '../pipeline/plans';
import type { Assigner } from './assigner';
import { enforces } from './division';
import { OUTSIDE, sideOf, TREATMENT } from './place';

/** The short way for `guard` under one breaker rule, while one experiment runs. */
export class GroupedGuard {
  private constructor(
    private readonly control: BreakerGate,
    private readonly treatment: BreakerGate,
    private readonly assigner: Assigner,
  ) {}

  /** Undefined unless `gates` are those of one breaker for every request. */
  static of(gates: readonly Gate[], assigners: readonly Assigner[]): GroupedGuard | undefined {
    const [assigner, other] = assigners;
    const [treatment, control] = [gates[0], gates.at(-1)];
    if (other || !(control instanceof BreakerGate && treatment instanceof BreakerGate)) return;
    const divided = control.assigner === assigner && treatment.name === control.name;
    const plain = gates.every(({ rule, forAll }) => forAll && enforces(rule));
    const fits = control.assigner ? divided && gates.length === 2 : gates.length === 1;
    return plain && fits ? new GroupedGuard(control, treatment, assigner!) : undefined;
  }

  enterPlain(resource: string, plan: Plan, attributes?: Attributes): PlainCall | undefined {
    const place = this.assigner.placePlain(resource, 'outbound', attributes);
    const gate = sideOf(place) === TREATMENT ? this.treatment : this.control;
    const call = gate.enterPlain(resource, plan);
    if (call && place !== OUTSIDE) call.enrol(this.assigner.statsOf(place, 'outbound'), place);
    return call;
  }
}
