import type { Clock } from '../clock';
import { Reading, type Counter, type Quota } from '../counter';
import type { Attributes, Decision } from '../decision';
import { rateAdmission, rateRefusal } from '../pipeline/decisions';
import type { ResourceStats } from '../stats/resource-stats';
import { isPlainKey } from './key';
import type { LimitGate } from './limit-gate';

export type Answer = Decision | Promise<Decision>;

/** The short way for `check` on a resource whose only rule is a plain rate rule. It lasts until an edit. */
export class PlainCheck {
  readonly counter: Counter;
  readonly clock: Clock;
  private readonly by: string | undefined;
  private readonly quota: Quota;
  /** Reused while the counter answers at once. */
  private reading = new Reading();

  constructor(
    readonly gate: LimitGate,
    private readonly resource: string,
    private readonly stats: ResourceStats,
  ) {
    this.counter = gate.counter;
    this.clock = gate.host.clock;
    this.by = gate.keys.by[0];
    this.quota = gate.plainQuota(0);
  }

  /** Undefined when the key needs more work. */
  checkPlain(attributes: Attributes | undefined, quota = this.quota): Answer | undefined {
    const key = this.keyOf(attributes);
    if (key === undefined) return undefined;
    const { reading } = this;
    const verdict = this.takeOne(key, quota, reading);
    if (verdict === true || verdict === false)
      return this.decision(verdict, key, quota, reading, attributes);
    return this.laterDecision(verdict, key, quota, attributes);
  }

  keyOf(attributes: Attributes | undefined): string | undefined {
    if (this.by === undefined) return '';
    const key = attributes?.[this.by];
    return typeof key === 'string' && isPlainKey(key) ? key : undefined;
  }

  /** Counts what the counter has answered, and words it. */
  decision(
    allowed: boolean,
    key: string,
    quota: Quota,
    reading: Reading,
    attributes: Attributes | undefined,
  ): Decision {
    const { gate } = this;
    if (reading.withoutStore) gate.countOutage(reading);
    if (!allowed) return this.refuse(key, quota, reading, attributes);
    gate.passed++;
    gate.hotKeys?.add(key);
    this.stats.admitted++;
    return rateAdmission(gate.name, quota, reading);
  }

  /** Apart, so that V8 compiles clock and algorithm as one unit and never boxes the time. */
  private takeOne(key: string, quota: Quota, out: Reading): boolean | Promise<boolean> {
    return this.counter.take(key, quota, 1, this.clock.now(), out);
  }

  private laterDecision(
    verdict: Promise<boolean>,
    key: string,
    quota: Quota,
    attributes: Attributes | undefined,
  ): Promise<Decision> {
    const { reading } = this;
    this.reading = new Reading();
    return verdict.then((admitted) => this.decision(admitted, key, quota, reading, attributes));
  }

  private refuse(key: string, quota: Quota, reading: Reading, attributes?: Attributes): Decision {
    const { gate } = this;
    gate.refused++;
    gate.topKeys.add(key);
    this.stats.refuse(gate.name, 'rate');
    const { refusals } = gate.host;
    if (refusals.open) refusals.notePlain(gate, key, this.resource, attributes);
    return rateRefusal(gate.name, quota, reading);
  }
}
