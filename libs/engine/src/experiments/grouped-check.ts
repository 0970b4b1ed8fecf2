import type { Clock } from '../clock';
import { Reading, type Quota } from '../counter';
import type { Attributes, Decision } from '../decision';
import { LimitGate } from '../limit/limit-gate';
import { PlainCheck, type Answer } from '../limit/plain-check';
import type { Gate } from '../pipeline/gate';
import type { Plan } from '../pipeline/plans';
import { RateCounter } from '../rate/rate-counter';
import type { Assigner } from './assigner';
import { DividedCheck } from './divided-check';
import { OUTSIDE, SIDE_OF, sideOf, SIDES, type Place } from './place';

/** The short way for `check` under one plain rate rule, while experiments run. */
export class GroupedCheck {
  /** The experiment that changes the rule, if one does. */
  private readonly first: Assigner;
  private readonly others: readonly Assigner[] | undefined;
  /** Both by side. */
  private readonly quotas: readonly Quota[];
  private readonly divided: readonly (DividedCheck | undefined)[];
  /** The rule's counter, when a key alone decides its place. A note there spares hashing it again. */
  private readonly noting: RateCounter | undefined;
  private readonly clock: Clock;
  private readonly reading = new Reading();

  private constructor(
    private readonly resource: string,
    private readonly whole: PlainCheck,
    own: readonly PlainCheck[],
    assigners: readonly Assigner[],
  ) {
    const { assigner, counter, keys } = whole.gate;
    this.first = assigner ?? assigners[0]!;
    const others = assigners.filter((other) => other !== this.first);
    this.others = others.length > 0 ? others : undefined;
    this.quotas = SIDES.map((name) => whole.gate.plainQuota(assigner ? SIDE_OF[name] : OUTSIDE));
    this.divided = SIDES.map((name) => {
      const part = own.find(({ gate }) => gate.group!.name === name);
      return part && new DividedCheck(part, whole, SIDE_OF[name]);
    });
    const keyDecides = keys.by.length === 1 && keys.by[0] === this.first.plainBy;
    this.noting = keyDecides && counter instanceof RateCounter ? counter : undefined;
    this.noting?.keepNotesOn(this.first.experiment);
    this.clock = whole.clock;
  }

  /** Undefined unless `gates` are those of one plain rule. */
  static of(
    resource: string,
    plan: Plan,
    gates: readonly Gate[],
    assigners: readonly Assigner[],
  ): GroupedCheck | undefined {
    const [whole, second] = gates.filter((gate) => !gate.group);
    const own = gates.filter((gate) => gate.group) as LimitGate[];
    if (!(whole instanceof LimitGate) || !whole.plain || second) return undefined;
    const plain = own.every(({ name, rule }) => name === whole.name && rule.limit !== 0);
    if (!plain) return undefined;
    const checkOf = (gate: LimitGate): PlainCheck => new PlainCheck(gate, plan.name, plan.inbound);
    return new GroupedCheck(resource, checkOf(whole), own.map(checkOf), assigners);
  }

  checkPlain(attributes: Attributes | undefined): Answer | undefined {
    const key = this.whole.keyOf(attributes);
    if (key === undefined) return undefined;
    return this.noting
      ? this.checkNoted(this.noting, key, attributes)
      : this.check(key, attributes);
  }

  private checkNoted(counter: RateCounter, key: string, attributes?: Attributes): Decision {
    const { reading } = this;
    const nowMs = this.clock.now();
    const slot = counter.slotOf(key, nowMs);
    const place = counter.notes![slot]! || counter.note(slot, this.first.placeKey(key));
    const quota = this.quotas[sideOf(place)]!;
    const allowed = counter.takeAt(slot, quota, 1, nowMs, reading);
    const decision = this.whole.decision(allowed, key, quota, reading, attributes);
    return this.count(decision, place, attributes);
  }

  private check(key: string, attributes: Attributes | undefined): Answer {
    const place = this.first.placePlain(this.resource, 'inbound', attributes);
    const side = sideOf(place);
    const divided = this.divided[side];
    const answer = divided
      ? divided.check(key, attributes)
      : this.whole.checkPlain(attributes, this.quotas[side])!;
    if ('allowed' in answer) return this.count(answer, place, attributes);
    return this.countLater(answer, place, attributes);
  }

  private count(decision: Decision, place: Place, attributes: Attributes | undefined): Decision {
    this.first.countCheck(place, decision);
    if (this.others) this.countOthers(decision, attributes);
    return decision;
  }

  private countOthers(decision: Decision, attributes: Attributes | undefined): void {
    for (const other of this.others!) {
      other.countCheck(other.placePlain(this.resource, 'inbound', attributes), decision);
    }
  }

  private countLater(answer: Promise<Decision>, place: Place, attributes?: Attributes): Answer {
    return answer.then((decision) => this.count(decision, place, attributes));
  }
}
