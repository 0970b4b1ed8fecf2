import type { Direction } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { Quota, Reading } from '../counter';
import type { Attributes, Decision, EnterOptions, Outcome, Permit } from '../decision';
import type { Deadlines } from '../guard/deadlines';
import { Request, type Surroundings } from '../match/request';
import { ALLOWED, rateAdmission, refusal } from './decisions';
import type { RefusalLedger, Refuser } from '../refusals/ledger';
import type { Arrival, Recorder } from '../trace/recorder';
import { ResourceStats } from '../stats/resource-stats';
import type { Gate, Reservation } from './gate';
import type { Plan } from './plans';
import { countEnd, type Running } from './running';

export interface CallHost extends Surroundings {
  readonly clock: Clock;
  readonly recording: boolean;
  readonly recorder: Recorder | undefined;
  readonly refusals: RefusalLedger;
}

/** Where admitted health probes are counted: nowhere that is reported. */
const UNREPORTED = new ResourceStats();

/** Once `concluded`, the outcome is recorded and slots are still held. */
type Stage = 'deciding' | 'running' | 'concluded' | 'ended';

/** One request on its way through the pipeline, and afterwards its permit. */
export class Call extends Request<CallHost> implements Permit, Running {
  decision: Decision = ALLOWED;
  /** The time of the decision. A gate that has waited moves it on. */
  nowMs: number;
  deadlines: Deadlines | undefined = undefined;
  /** A call that has waited renews its earlier debits, and must not wait again for those. */
  renewal: 'none' | 'due' | 'under way' = 'none';
  private stage: Stage = 'deciding';
  private reservations: Reservation | undefined = undefined;
  private arrival: Arrival | undefined = undefined;

  constructor(
    readonly plan: Plan,
    resource: string,
    direction: Direction,
    attributes: Attributes | undefined,
    options: EnterOptions | undefined,
    readonly hasEnd: boolean,
    host: CallHost,
  ) {
    super(resource, direction, attributes, options, host);
    this.nowMs = host.clock.now();
  }

  get allowed(): Decision['allowed'] {
    return this.decision.allowed;
  }

  get rule(): Decision['rule'] {
    return this.decision.rule;
  }

  get reason(): Decision['reason'] {
    return this.decision.reason;
  }

  get remaining(): Decision['remaining'] {
    return this.decision.remaining;
  }

  get retryAfterMs(): Decision['retryAfterMs'] {
    return this.decision.retryAfterMs;
  }

  get limit(): Decision['limit'] {
    return this.decision.limit;
  }

  get perMs(): Decision['perMs'] {
    return this.decision.perMs;
  }

  get resetMs(): Decision['resetMs'] {
    return this.decision.resetMs;
  }

  /** Runs the pipeline. Either way the answer is in `decision`. */
  decide(): this | Promise<this> {
    if (this.host.recording && !this.options?.probe) {
      this.arrival = this.host.recorder!.note(this, this.plan.name, this.nowMs);
    }
    return this.pass(this.plan.gatesFor(this), 0, false);
  }

  extend(attributes: Attributes | undefined): this | Promise<this> {
    if (this.stage !== 'running') return this;
    this.addAttributes(attributes);
    this.arrival?.read(this);
    const admittedAtMs = this.nowMs;
    const keepStart = (): this => ((this.nowMs = admittedAtMs), this);
    this.nowMs = this.host.clock.now();
    const decided = this.pass(this.plan.gatesFor(this), 0, true);
    return decided instanceof Promise ? decided.then(keepStart) : keepStart();
  }

  /** Units debited before a wait would let calls that waited together start together. */
  afterWait(): void {
    for (let held = this.reservations; held; held = held.next) {
      if (held.outdate?.()) this.renewal = 'due';
    }
  }

  /** Keeps a reservation. One that comes late, from a rule that was not waited for, is handed back. */
  keep(reservation: Reservation): void {
    if (this.stage !== 'ended') {
      reservation.next = this.reservations;
      this.reservations = reservation;
    } else if (this.allowed) reservation.release?.(this.host.clock.now());
    else reservation.refund(this.host.clock.now());
  }

  /** Notes a rate rule's answer, if it is the tightest so far. */
  note(rule: string, quota: Quota, reading: Reading): void {
    const { allowed, remaining = Infinity } = this.decision;
    if (allowed && reading.remaining < remaining)
      this.decision = rateAdmission(rule, quota, reading);
  }

  refuse(decision: Decision): false {
    this.decision = decision;
    return false;
  }

  revoke(refusal: Decision): void {
    if (this.hasEnd || !this.allowed) return;
    // The call was a `check`, and so has ended. It is opened again only to be turned away.
    this.stats.admitted--;
    this.stage = 'deciding';
    this.decision = refusal;
    this.turnAway({ name: refusal.rule! });
  }

  settle(outcome: Outcome): void {
    if (this.stage !== 'running' && this.stage !== 'concluded') return;
    const nowMs = this.host.clock.now();
    this.conclude(outcome, nowMs);
    this.stage = 'ended';
    this.stats.inFlight--;
    for (let held = this.reservations; held; held = held.next) held.release?.(nowMs);
  }

  conclude(outcome: Outcome, nowMs: number): void {
    if (this.stage !== 'running') return;
    this.stage = 'concluded';
    const durationMs = nowMs - this.nowMs;
    const final = countEnd(this.stats, this.deadlines, outcome, durationMs);
    for (let held = this.reservations; held; held = held.next) {
      held.conclude?.(final, durationMs, nowMs);
    }
  }

  toJSON(): Decision {
    return this.decision;
  }

  private get stats(): ResourceStats {
    if (this.options?.probe) return UNREPORTED;
    return this.direction === 'inbound' ? this.plan.inbound : this.plan.outbound;
  }

  private pass(gates: readonly Gate[], from: number, again: boolean): this | Promise<this> {
    for (let index = from; index < gates.length; index++) {
      const gate = gates[index]!;
      if (gate.needsEnd && !this.hasEnd) continue;
      if (this.options?.probe && !gate.meetsProbes) continue;
      let verdict: boolean | Promise<boolean>;
      try {
        if (again && this.chargedBy(gate)) continue;
        verdict = (gate.matches !== undefined && !gate.matches(this)) || gate.reserve(this);
      } catch (error) {
        // An attribute's getter threw. Nothing may stay reserved for a call that will not happen.
        this.decision = refusal(gate.name, 'aborted');
        this.undo();
        throw error;
      }
      if (verdict === false) return this.turnAway(gate);
      if (verdict !== true) return this.resume(verdict, gates, index + 1, again);
    }
    return this.renewal === 'due' || this.respell() ? this.passAgain() : this.admit();
  }

  private passAgain(): this | Promise<this> {
    if (this.renewal === 'due') this.renewal = 'under way';
    return this.pass(this.plan.gatesFor(this), 0, true);
  }

  private resume(
    verdict: Promise<boolean>,
    gates: readonly Gate[],
    from: number,
    again: boolean,
  ): Promise<this> {
    return verdict.then((passed) => {
      this.nowMs = this.host.clock.now();
      return passed ? this.pass(gates, from, again) : this.turnAway(gates[from - 1]!);
    });
  }

  private admit(): this {
    this.renewal = 'none';
    if (this.stage !== 'deciding') return this;
    const { stats } = this;
    this.stage = this.hasEnd ? 'running' : 'ended';
    stats.admitted++;
    if (this.hasEnd) stats.inFlight++;
    return this;
  }

  private turnAway(gate: Refuser): this {
    // A caller that gave up waiting was not refused by anything.
    if (this.reason !== 'aborted') this.countRefusal(gate);
    this.undo();
    return this;
  }

  private countRefusal(gate: Refuser): void {
    const { refusals } = this.host;
    this.plan[this.direction].refuse(this.rule!, this.reason!);
    if (this.arrival) this.arrival.refusedBy = gate.name;
    if (refusals.open) refusals.noteRequest(gate, this, this.plan.name, this.reason!);
  }

  private undo(): void {
    const { stage, stats } = this;
    this.stage = 'ended';
    if (stage === 'ended') return;
    if (stage !== 'deciding') {
      stats.admitted--;
      stats.inFlight--;
    }
    const nowMs = this.reservations ? this.host.clock.now() : this.nowMs;
    for (let held = this.reservations; held; held = held.next) held.refund(nowMs);
  }

  /** A reservation that no longer stands is refunded here, for the gate to make again. */
  private chargedBy(gate: Gate): boolean {
    if (this.stage === 'ended') return true;
    let before: Reservation | undefined;
    let held = this.reservations;
    while (held && held.gate !== gate) [before, held] = [held, held.next];
    if (!held) return false;
    if (held.stands?.(this) ?? true) return true;
    if (before) before.next = held.next;
    else this.reservations = held.next;
    if (this.rule === gate.name) this.decision = ALLOWED;
    held.refund(this.nowMs);
    return false;
  }
}
