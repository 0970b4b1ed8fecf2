import type { Clock } from '../clock';
import { Reading, type Quota } from '../counter';
import type { Attributes, Decision } from '../decision';
import type { Answer, PlainCheck } from '../limit/plain-check';
import type { Side } from './place';

/**
 * The short way through one side's own counter and then the rule's. The ways that wait are methods
 * of their own, because a closure would make the others allocate its variables.
 */
export class DividedCheck {
  private readonly clock: Clock;
  private readonly ownQuota: Quota;
  private readonly wholeQuota: Quota;
  /** Both are reused while the counters answer at once. */
  private ownReading = new Reading();
  private wholeReading = new Reading();

  constructor(
    private readonly own: PlainCheck,
    private readonly whole: PlainCheck,
    side: Side,
  ) {
    this.clock = whole.clock;
    this.ownQuota = own.gate.plainQuota(side);
    this.wholeQuota = whole.gate.plainQuota(side);
  }

  check(key: string, attributes: Attributes | undefined): Answer {
    const { ownReading, wholeReading } = this;
    const nowMs = this.clock.now();
    const took = this.own.counter.take(key, this.ownQuota, 1, nowMs, ownReading);
    if (took !== true) return this.withoutOwn(took, key, attributes);
    const verdict = this.whole.counter.take(key, this.wholeQuota, 1, nowMs, wholeReading);
    if (verdict === true) return this.admit(key, ownReading, wholeReading);
    // A local counter leaves the receipt to its caller.
    if (!this.own.gate.shared) ownReading.receipt = nowMs;
    return this.settle(verdict, key, this.release(), attributes);
  }

  /** Gives up the two readings to a call that keeps them. */
  private release(): [own: Reading, whole: Reading] {
    const readings: [Reading, Reading] = [this.ownReading, this.wholeReading];
    this.ownReading = new Reading();
    this.wholeReading = new Reading();
    return readings;
  }

  private withoutOwn(took: false | Promise<boolean>, key: string, attributes?: Attributes): Answer {
    if (took === false) return this.refuseOwn(key, this.ownReading, attributes);
    const [own, whole] = this.release();
    return took.then((admitted) => {
      if (!admitted) return this.refuseOwn(key, own, attributes);
      const verdict = this.whole.counter.take(key, this.wholeQuota, 1, this.clock.now(), whole);
      return this.settle(verdict, key, [own, whole], attributes);
    });
  }

  private refuseOwn(key: string, reading: Reading, attributes: Attributes | undefined): Decision {
    return this.own.decision(false, key, this.ownQuota, reading, attributes);
  }

  private settle(
    verdict: boolean | Promise<boolean>,
    key: string,
    [own, whole]: [Reading, Reading],
    attributes: Attributes | undefined,
  ): Answer {
    if (verdict === true) return this.admit(key, own, whole);
    if (verdict) return verdict.then((took) => this.settle(took, key, [own, whole], attributes));
    this.own.counter.give(key, this.ownQuota, 1, this.clock.now(), own.receipt);
    return this.whole.decision(false, key, this.wholeQuota, whole, attributes);
  }

  /** The answer is that of the counter with less left. */
  private admit(key: string, own: Reading, whole: Reading): Decision {
    const ownTighter = own.remaining <= whole.remaining;
    const reading = ownTighter ? own : whole;
    if (own.withoutStore || whole.withoutStore) {
      own.withoutStore = whole.withoutStore = false;
      reading.withoutStore = true;
    }
    const quota = ownTighter ? this.ownQuota : this.wholeQuota;
    return this.whole.decision(true, key, quota, reading, undefined);
  }
}
