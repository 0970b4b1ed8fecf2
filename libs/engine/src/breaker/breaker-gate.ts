import { durationMs, namesVitals, type BreakerReport, type BreakerRule } from '@spillway/contracts';
import type { Health } from '../adaptive/health';
import type { Clock } from '../clock';
import type { Outcome } from '../decision';
import type { GroupMark } from '../experiments/group-gates';
import { Deadlines } from '../guard/deadlines';
import type { ActiveHold, Variants } from '../layers';
import type { Call } from '../pipeline/call';
import { refusal } from '../pipeline/decisions';
import { Gate, type Reservation } from '../pipeline/gate';
import type { Plan } from '../pipeline/plans';
import { PlainCall } from './plain-call';
import { Breaker, type BreakerState } from './breaker';
import { breakerSettings, type BreakerSettings } from './settings';

/** A breaker that no call has met for this many reports, and for its whole window, is dropped. */
const IDLE_REPORTS = 900;

class Passage implements Reservation {
  next: Reservation | undefined = undefined;

  constructor(
    readonly gate: BreakerGate,
    private readonly breaker: Breaker,
    private readonly state: BreakerState,
    private readonly atMs: number,
  ) {}

  refund(nowMs: number): void {
    this.gate.passed--;
    this.conclude('ignored', 0, nowMs);
  }

  conclude(outcome: Outcome, durationMs: number, nowMs: number): void {
    this.breaker.record(this.state, this.atMs, outcome, durationMs, nowMs);
  }
}

/** A breaker rule: one breaker for each resource that matches, and the operators' holds on them. */
export class BreakerGate extends Gate<BreakerRule> {
  readonly needsEnd = true;
  holds: readonly ActiveHold[] = [];
  /** For a treatment group's gate: the rule's own, whose state each new breaker starts from. */
  origin: BreakerGate | undefined = undefined;
  private settings!: BreakerSettings;
  /** For each version of the rule. */
  private deadlines: (Deadlines | undefined)[] = [];
  private latest: Breaker | undefined = undefined;
  private readonly breakers = new Map<string, Breaker>();

  constructor(
    rule: BreakerRule,
    private readonly host: {
      readonly clock: Clock;
      readonly health: Health;
      serverNowMs(): number;
    },
    group?: GroupMark,
  ) {
    super(rule, group);
  }

  override update(rule: BreakerRule, variants?: Variants<BreakerRule>): void {
    super.update(rule, variants);
    this.settings = breakerSettings(rule);
    for (const breaker of this.breakers.values()) breaker.settings = this.settings;
    this.host.health.watch(this, namesVitals(rule) && !this.off);
    this.deadlines = this.versions.map(({ timeout, mode }) =>
      timeout && mode !== 'shadow'
        ? new Deadlines(this.name, durationMs(timeout), this.host.clock)
        : undefined,
    );
  }

  /** The short way for `guard` under this rule alone. Undefined unless the breaker is closed. */
  enterPlain(resource: string, plan: Plan): PlainCall | undefined {
    const breaker = this.breakerOf(plan.name);
    if (breaker.state.name !== 'closed' || this.holds.length > 0) return undefined;
    this.passed++;
    return new PlainCall(resource, breaker, plan.outbound, this.deadlines[0], this.host.clock);
  }

  reserve(call: Call): boolean {
    const breaker = this.breakerOf(call.plan.name);
    const hold = this.holds.length > 0 ? this.holdOn(call.plan.name) : undefined;
    if (hold?.state === 'open') {
      // An operator's hold is the last layer, so it wins over shadow mode too.
      this.refused++;
      const waitMs = hold.expiresAtMs && hold.expiresAtMs - this.host.serverNowMs();
      return call.refuse(refusal(this.name, 'breaker', waitMs));
    }
    if (!hold) {
      const state = breaker.admit(call.nowMs);
      if (!state) {
        return (
          this.tolerates(call) ||
          call.refuse(refusal(this.name, 'breaker', breaker.nextProbeInMs(call.nowMs)))
        );
      }
      call.keep(new Passage(this, breaker, state, call.nowMs));
    }
    this.passed++;
    const deadlines = this.deadlines[this.versionOf(call)];
    if (deadlines && !(call.deadlines && call.deadlines.timeoutMs <= deadlines.timeoutMs)) {
      call.deadlines = deadlines;
    }
    return true;
  }

  /** The health of the process opens all of the rule's breakers, and reopens them while it lasts. */
  tick(nowMs: number): void {
    const cause = this.host.health.complaint(this.settings.vitals);
    if (!cause) return;
    for (const breaker of this.breakers.values()) {
      if (breaker.idleReports <= 1 && breaker.current(nowMs).name !== 'open')
        breaker.open(cause, nowMs);
    }
  }

  override close(): void {
    this.host.health.watch(this, false);
  }

  drainBreakers(nowMs: number): BreakerReport[] {
    this.latest = undefined;
    if (this.off) return [];
    return [...this.breakers].map(([resource, breaker]) => {
      const state = breaker.current(nowMs);
      const hold = this.holdOn(resource);
      const report = { rule: this.name, resource, opened: breaker.opened };
      breaker.opened = 0;
      if (hold) return { ...report, state: hold.state, held: true, cause: hold.cause };
      if (++breaker.idleReports > Math.max(IDLE_REPORTS, this.settings.windowMs / 1_000)) {
        if (state.name !== 'open') this.breakers.delete(resource);
      }
      if (state.name === 'closed') return { ...report, state: state.name, held: false };
      const nextProbeInMs = Math.ceil(breaker.nextProbeInMs(nowMs));
      const open = { ...report, state: state.name, held: false, cause: state.cause, nextProbeInMs };
      if (!this.group) return open;
      const { experiment } = this.group;
      return { ...open, experiment, cause: `In the treatment of ${experiment}: ${state.cause}` };
    });
  }

  holdOn(resource: string): ActiveHold | undefined {
    return this.holds.find((hold) => (hold.resource ?? resource) === resource);
  }

  private breakerOf(resource: string): Breaker {
    return resource === this.latest?.resource ? this.latest : this.find(resource);
  }

  private find(resource: string): Breaker {
    this.latest =
      this.breakers.get(resource) ??
      new Breaker(resource, this.settings, this.origin?.breakers.get(resource));
    this.breakers.set(resource, this.latest);
    return this.latest;
  }
}
