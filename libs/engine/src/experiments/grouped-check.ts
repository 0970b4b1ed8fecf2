import type { Clock } from '../clock';
import { Reading } from '../counter';
import type { Attributes, Decision } from '../decision';
import { LimitGate } from '../limit/limit-gate';
import type { Gate } from '../pipeline/gate';
import type { Plan } from '../pipeline/plans';
import type { Assigner } from './assigner';
import { CONTROL, OUTSIDE, sideOf, type Place, type Side } from './place';

type Answer = Decision | Promise<Decision>;

function count(assigner: Assigner, place: Place, decision: Decision): void {
  if (place === OUTSIDE) return;
  const stats = assigner.statsOf(place, 'inbound');
  if (decision.allowed) stats.admit(place, 1);
  else stats.refuse(place, decision);
}

/** The short way for `check` under one plain rate rule, while experiments run. */
export class GroupedCheck {
  /** The experiment that changes the rule, if one does. */
  private readonly first: Assigner;
  private readonly others: readonly Assigner[];
  private readonly changed: boolean;
  private readonly clock: Clock;
  /** Both are reused while the counters answer at once. */
  private ownReading = new Reading();
  private wholeReading = new Reading();

  private constructor(
    private readonly resource: string,
    private readonly plan: Plan,
    private readonly whole: LimitGate,
    /** The groups' own counters, if they have any. */
    private readonly own: readonly LimitGate[],
    assigners: readonly Assigner[],
  ) {
    this.changed = whole.assigner !== undefined;
    this.first = whole.assigner ?? assigners[0]!;
    this.others = assigners.filter((assigner) => assigner !== this.first);
    this.clock = whole.host.clock;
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
    if (!(whole instanceof LimitGate) || second || own.some(({ name }) => name !== whole.name)) {
      return undefined;
    }
    return whole.plain ? new GroupedCheck(resource, plan, whole, own, assigners) : undefined;
  }

  checkPlain(attributes: Attributes | undefined): Answer | undefined {
    const key = this.whole.plainKey(attributes);
    if (key === undefined) return undefined;
    const place = this.first.placePlain(this.resource, 'inbound', attributes);
    const side = this.changed ? sideOf(place) : OUTSIDE;
    const answer =
      side === OUTSIDE || this.own.length === 0
        ? this.whole.checkKey(key, this.whole.plainQuota(side), this.plan, attributes)
        : this.takeOwn(key, side, attributes);
    if (answer instanceof Promise) return this.countLater(answer, place, attributes);
    return this.count(answer, place, attributes);
  }

  private count(decision: Decision, place: Place, attributes: Attributes | undefined): Decision {
    count(this.first, place, decision);
    for (let index = 0; index < this.others.length; index++) {
      const other = this.others[index]!;
      count(other, other.placePlain(this.resource, 'inbound', attributes), decision);
    }
    return decision;
  }

  private countLater(answer: Promise<Decision>, place: Place, attributes?: Attributes): Answer {
    return answer.then((decision) => this.count(decision, place, attributes));
  }

  private takeOwn(key: string, side: Side, attributes: Attributes | undefined): Answer {
    const gate = this.own[side - CONTROL]!;
    const own = this.ownReading;
    const nowMs = this.clock.now();
    const verdict = gate.counter.take(key, gate.plainQuota(side), 1, nowMs, own);
    if (typeof verdict === 'boolean')
      return this.takeWhole(verdict, key, side, nowMs, own, attributes);
    return this.afterOwn(verdict, key, side, attributes);
  }

  // The ways that wait are apart, because a closure would make the others allocate its variables.
  private afterOwn(
    verdict: Promise<boolean>,
    key: string,
    side: Side,
    attributes: Attributes | undefined,
  ): Answer {
    const own = this.ownReading;
    this.ownReading = new Reading();
    return verdict.then((took) =>
      this.takeWhole(took, key, side, this.clock.now(), own, attributes),
    );
  }

  private takeWhole(
    took: boolean,
    key: string,
    side: Side,
    nowMs: number,
    own: Reading,
    attributes: Attributes | undefined,
  ): Answer {
    const gate = this.own[side - CONTROL]!;
    if (!took) return gate.decision(false, key, gate.plainQuota(side), own, this.plan, attributes);
    const { whole, wholeReading } = this;
    const verdict = whole.counter.take(key, whole.plainQuota(side), 1, nowMs, wholeReading);
    if (typeof verdict !== 'boolean') return this.afterWhole(verdict, key, side, own, attributes);
    if (!verdict) this.refund(key, side, own, nowMs);
    return this.decide(verdict, key, side, own, wholeReading, attributes);
  }

  private afterWhole(
    verdict: Promise<boolean>,
    key: string,
    side: Side,
    own: Reading,
    attributes: Attributes | undefined,
  ): Answer {
    const { wholeReading } = this;
    this.ownReading = new Reading();
    this.wholeReading = new Reading();
    return verdict.then((allowed) => {
      if (!allowed) this.refund(key, side, own, this.clock.now());
      return this.decide(allowed, key, side, own, wholeReading, attributes);
    });
  }

  /** A local counter answers at once, so its debit was made at `nowMs`. */
  private refund(key: string, side: Side, own: Reading, nowMs: number): void {
    const gate = this.own[side - CONTROL]!;
    gate.counter.give(key, gate.plainQuota(side), 1, nowMs, gate.shared ? own.receipt : nowMs);
  }

  private decide(
    allowed: boolean,
    key: string,
    side: Side,
    own: Reading,
    whole: Reading,
    attributes: Attributes | undefined,
  ): Decision {
    const ownTighter = allowed && own.remaining <= whole.remaining;
    const reading = ownTighter ? own : whole;
    const withoutStore = own.withoutStore || whole.withoutStore;
    own.withoutStore = whole.withoutStore = false;
    reading.withoutStore = withoutStore;
    const quota = (ownTighter ? this.own[side - CONTROL]! : this.whole).plainQuota(side);
    return this.whole.decision(allowed, key, quota, reading, this.plan, attributes);
  }
}
