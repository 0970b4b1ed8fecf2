import { overloadThresholds, type OverloadRule } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { Variants } from '../layers';
import type { Call } from '../pipeline/call';
import { refusal } from '../pipeline/decisions';
import { Gate, type Reservation } from '../pipeline/gate';
import { thresholdsOf, type Health, type Thresholds, type Watcher } from './health';
import { priorityOf } from './priority';
import { ShedShare } from './shed-share';
import { TurnBudget } from './turn-budget';

/** Marks a call as let in, so that `extend` does not shed work that has begun. */
class Entry implements Reservation {
  next: Reservation | undefined = undefined;

  constructor(readonly gate: Gate) {
    gate.passed++;
  }

  refund(): void {
    this.gate.passed--;
  }
}

/** The state of one set of thresholds. Versions of a rule that differ only in mode share one. */
class Shedder {
  readonly share = new ShedShare();
  thresholds!: Thresholds;

  constructor(readonly turn: TurnBudget) {}
}

/** An overload rule. Where the engine has no sensor, as on a server, it lets everything through. */
export class OverloadGate extends Gate<OverloadRule> implements Watcher {
  readonly needsEnd = false;
  /** For each version of the rule. */
  private shedders: Shedder[] = [];

  constructor(
    rule: OverloadRule,
    private readonly host: { readonly clock: Clock; readonly health: Health },
  ) {
    super(rule);
  }

  override update(rule: OverloadRule, variants?: Variants<OverloadRule>): void {
    super.update(rule, variants);
    const { clock, health } = this.host;
    const spare = this.off ? [] : [...new Set(this.shedders)];
    const made = new Map<string, Shedder>();
    this.shedders = this.versions.map((version) => {
      const thresholds = thresholdsOf(overloadThresholds(version));
      const key = Object.values(thresholds).join();
      const shedder = made.get(key) ?? spare.shift() ?? new Shedder(new TurnBudget(clock, health));
      shedder.thresholds = thresholds;
      shedder.turn.thresholdMs = thresholds.delayMs;
      made.set(key, shedder);
      return shedder;
    });
    health.watch(this, !this.off);
  }

  reserve(call: Call): boolean {
    if (call.direction !== 'inbound' || !this.host.health.sensor) return true;
    const { share, turn } = this.shedders[this.versionOf(call)]!;
    const priority = priorityOf(call);
    const late = turn.sheds(priority, call.nowMs);
    if (share.sheds(priority) || late) {
      return this.tolerates(call) || call.refuse(refusal(this.name, 'overload'));
    }
    call.keep(new Entry(this));
    return true;
  }

  tick(_nowMs: number, ticks: number): void {
    for (const { share, turn, thresholds } of new Set(this.shedders)) {
      for (let tick = 0; tick < ticks; tick++) share.follow(this.host.health, thresholds);
      turn.tune();
    }
  }

  override close(): void {
    this.host.health.watch(this, false);
  }
}
