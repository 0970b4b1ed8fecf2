import { presetRuleName, ruleIdentity, type Rule, type TrafficReport } from '@spillway/contracts';
import { BreakerGate } from '../breaker/breaker-gate';
import { PresetGate, refusesAnything } from '../degradation/preset-gate';
import type { Resolved } from '../layers';
import { LimitGate } from '../limit/limit-gate';
import type { CounterHost } from '../limit/make-counter';
import { AccessGate } from './access-gate';
import type { Gate } from './gate';
import { RuleSet } from './rule-set';

export interface GateHost extends CounterHost {
  serverNowMs(): number;
}

function makeGate(rule: Rule, host: GateHost): Gate {
  if (rule.kind === 'access') return new AccessGate(rule);
  return rule.kind === 'breaker' ? new BreakerGate(rule, host) : new LimitGate(rule, host);
}

/** The gate of every rule. It carries state from one version of the policy to the next. */
export class Gates {
  private byName = new Map<string, Gate>();
  private last: Resolved | undefined = undefined;
  private arranged: RuleSet | undefined = undefined;

  constructor(private readonly host: GateHost) {}

  /** Arranged on first use, so that applying a policy costs little more than its changed rules. */
  get ruleSet(): RuleSet {
    return (this.arranged ??= new RuleSet([...this.byName.values()]));
  }

  apply(resolved: Resolved): void {
    if (!this.editInPlace(resolved)) this.rebuild(resolved);
    this.last = resolved;
    this.arranged = undefined;
  }

  /** The usual save edits rules where they stand, and then no other gate need be looked at. */
  private editInPlace({ rules, presets, holds }: Resolved): boolean {
    const { last } = this;
    if (last?.rules.length !== rules.length || last.holds.length + holds.length > 0) return false;
    if (last.presets.length + presets.length > 0) return false;
    // The same array may have been changed since, which comparing it with itself would not show.
    if (last.rules === rules) return false;
    for (let index = 0; index < rules.length; index++) {
      const rule = rules[index]!;
      const before = last.rules[index]!;
      if (rule === before) continue;
      const gate = this.byName.get(before.name)!;
      if (ruleIdentity(rule) !== gate.identity) return false;
      gate.update(rule);
    }
    return true;
  }

  private rebuild({ rules, variants, presets, degradedUntilMs, holds, shadow }: Resolved): void {
    const next = new Map<string, Gate>();
    for (const rule of rules) {
      let gate = this.byName.get(rule.name);
      if (gate?.rule !== rule || variants.has(rule.name)) {
        if (!gate || gate.identity !== ruleIdentity(rule)) gate = makeGate(rule, this.host);
        gate.update(rule, variants.get(rule.name));
      }
      if (gate instanceof BreakerGate) gate.holds = holds.filter((hold) => hold.rule === rule.name);
      next.set(rule.name, gate);
    }
    const leftMs = (): number => (degradedUntilMs ? degradedUntilMs - this.host.serverNowMs() : 0);
    for (const preset of presets.filter(refusesAnything)) {
      const known = this.byName.get(presetRuleName(preset));
      const gate = known instanceof PresetGate ? known : new PresetGate(preset);
      next.set(gate.name, gate.follow(preset, leftMs, shadow));
    }
    for (const gate of this.byName.values()) {
      if (next.get(gate.name) !== gate) gate.close?.(!next.has(gate.name));
    }
    this.byName = next;
  }

  drain(): Omit<TrafficReport, 'resources'> {
    const gates = [...this.byName.values()];
    const nowMs = this.host.clock.now();
    const rules = gates.filter((gate) => !gate.idle).map((gate) => gate.drain());
    const breakers = gates
      .filter((gate) => gate instanceof BreakerGate)
      .flatMap((gate) => gate.drainBreakers(nowMs));
    return { rules, breakers };
  }

  /** Refuses waiting calls, and drops the gates whose counters are in a store. */
  close(): void {
    this.last = undefined;
    for (const gate of this.byName.values()) {
      if (!(gate instanceof LimitGate)) continue;
      gate.refuseWaiting();
      if (gate.shared && this.byName.delete(gate.name)) gate.close(false);
    }
  }
}
