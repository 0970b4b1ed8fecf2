import { durationMs, namesVitals, RULE_DEFAULTS } from '@spillway/contracts';
import type { LimitRule, RateRule } from '@spillway/contracts';
import { Quota, type Counter, type Reading } from '../counter';
import type { Outcome } from '../decision';
import type { CounterHost } from '../limit/make-counter';
import type { Call } from '../pipeline/call';
import { EPSILON } from '../rate/meter';
import { RateCounter } from '../rate/rate-counter';
import { moves, type Adaptation } from './adaptation';
import { HealthFactor, Warmth } from './rate-factor';

interface Owner {
  readonly counter: Counter;
  readonly shared: boolean;
  readonly host: CounterHost;
}

/** The receipt of a debit from a shared counter while the limit was lowered. */
class Lowered {
  constructor(
    readonly receipt: unknown,
    readonly charged: number,
    /** Set when the instance's own part was debited too. */
    readonly atMs: number | undefined,
  ) {}
}

/**
 * `adapt` and `warmUp`: a factor of at most 1 on a rate rule's limit, burst and overrides.
 *
 * A shared counter always holds the stated limit, so instances have nothing to agree on and the
 * ceiling is a bound whatever each of them sees. An instance lowers a fleet-wide total by holding
 * itself to its part of the lowered limit. A key may well stay on one instance, where a part would
 * be too little, so under a rule with `by` each call is charged 1 / factor instead.
 */
export class MovingRate implements Adaptation {
  active = false;
  private rule!: RateRule;
  private perMs = 0;
  private warmUpMs = 0;
  private warmth: Warmth | undefined = undefined;
  private byHealth: HealthFactor | undefined = undefined;
  private factor = 1;
  private scaled = new WeakMap<Quota, Quota>();
  private scaledBy = 1;
  private part: RateCounter | undefined = undefined;

  /** `running` says that the rule was in use already, and so is not cold. */
  constructor(
    private readonly gate: Owner,
    private running: boolean,
  ) {}

  update(versions: readonly LimitRule[]): void {
    const { health, clock } = this.gate.host;
    const rule = versions.find(moves) as RateRule | undefined;
    this.active = rule !== undefined;
    this.rule = rule ?? (versions[0] as RateRule);
    this.perMs = durationMs(this.rule.per);
    this.warmUpMs = durationMs(rule?.warmUp ?? '');
    this.warmth = rule?.warmUp ? (this.warmth ?? new Warmth(this.running ? 1 : 0)) : undefined;
    this.byHealth = rule?.adapt && (this.byHealth ?? new HealthFactor(health));
    this.running = true;
    health.watch(this, namesVitals(rule?.adapt ?? {}));
    this.meet(0, clock.now());
  }

  /** Health is read when a step is due, so a new reading needs no answer. */
  readonly tick = undefined;

  meet(cost: number, nowMs: number): void {
    const { warmth, byHealth, rule } = this;
    const limit = Math.max(1, rule.limit);
    const least = Math.min(1, (rule.adapt?.floor ?? 0) / limit);
    warmth?.advance(cost, nowMs, this.warmUpMs, limit / this.perMs / this.sharers);
    byHealth?.advance(nowMs, rule.adapt!, least);
    this.factor = Math.max(least, Math.min(warmth?.factor ?? 1, byHealth?.factor ?? 1));
  }

  quotaOf(_call: Call, _rule: LimitRule, stated: Quota): Quota {
    return this.factor === 1 || this.gate.shared ? stated : this.scale(stated, this.factor);
  }

  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    const { factor, gate } = this;
    if (factor === 1 || !gate.shared) return gate.counter.take(key, quota, cost, nowMs, out);
    const keyed = Boolean(this.rule.by?.length);
    if (!keyed && !this.takePart(quota, cost, nowMs, out)) return false;
    const leftOfPart = keyed ? Infinity : out.remaining;
    const charged = keyed ? Math.min(quota.capacity, cost / factor) : cost;
    const finish = (admitted: boolean): boolean => {
      out.remaining = Math.min(leftOfPart, Math.floor(out.remaining * (keyed ? factor : 1)));
      if (admitted) out.receipt = new Lowered(out.receipt, charged, keyed ? undefined : nowMs);
      else if (!keyed) this.part?.give(key, quota, cost, gate.host.clock.now(), nowMs);
      return admitted;
    };
    const verdict = gate.counter.take(key, quota, charged, nowMs, out);
    return typeof verdict === 'boolean' ? finish(verdict) : verdict.then(finish);
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void {
    const { counter } = this.gate;
    if (!(receipt instanceof Lowered)) return counter.give(key, quota, cost, nowMs, receipt);
    counter.give(key, quota, receipt.charged, nowMs, receipt.receipt);
    if (receipt.atMs !== undefined) this.part?.give(key, quota, cost, nowMs, receipt.atMs);
  }

  observe(outcome: Outcome, durationMs: number): void {
    this.byHealth?.observe(outcome, durationMs);
  }

  report(nowMs: number): number {
    const { host, shared } = this.gate;
    this.meet(0, nowMs);
    return (this.rule.limit * this.factor) / (shared || this.rule.by?.length ? host.instances : 1);
  }

  close(): void {
    this.gate.host.health.watch(this, false);
    this.part?.close();
  }

  /** The instances that divide the limit. */
  private get sharers(): number {
    return this.gate.shared ? this.gate.host.instances : 1;
  }

  private takePart(quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const { clock, budget } = this.gate.host;
    const { algorithm = RULE_DEFAULTS.algorithm } = this.rule;
    this.part ??= new RateCounter(algorithm, this.perMs, clock, budget);
    const part = this.scale(quota, this.factor / this.sharers);
    return this.part.take('', part, Math.min(cost, part.capacity), nowMs, out);
  }

  private scale(stated: Quota, factor: number): Quota {
    if (factor !== this.scaledBy) this.scaled = new WeakMap();
    this.scaledBy = factor;
    let quota = this.scaled.get(stated);
    if (!quota) {
      const times = (units: number): number =>
        units && Math.max(1, Math.ceil(units * factor - EPSILON));
      quota = new Quota(times(stated.limit), stated.perMs, times(stated.capacity));
      this.scaled.set(stated, quota);
    }
    return quota;
  }
}
