import { presetRuleName, ruleIdentity, type Rule, type TrafficReport } from '@spillway/contracts';
import { OverloadGate } from '../adaptive/overload-gate';
import { BreakerGate } from '../breaker/breaker-gate';
import { PresetGate, refusesAnything } from '../degradation/preset-gate';
import { EnrolGate } from '../experiments/enrol-gate';
import type { Experiments } from '../experiments/experiments';
import { drainGroupGate, foldBreakers, foldRules } from '../experiments/fold-reports';
import { groupGates, type GateSpec } from '../experiments/group-gates';
import type { Resolved } from '../layers';
import { LimitGate } from '../limit/limit-gate';
import type { CounterHost } from '../limit/make-counter';
import { HotKeys, MOST_HOT_KEYS, type HotKey } from '../stats/hot-keys';
import { AccessGate } from './access-gate';
import type { Gate } from './gate';
import { RuleSet } from './rule-set';

export interface GateHost extends CounterHost {
  readonly experiments: Experiments;
  serverNowMs(): number;
}

function makeGate({ rule, group }: GateSpec, host: GateHost): Gate {
  if (rule.kind === 'access') return new AccessGate(rule);
  if (rule.kind === 'overload') return new OverloadGate(rule, host);
  return rule.kind === 'breaker'
    ? new BreakerGate(rule, host, group)
    : new LimitGate(rule, host, group);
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
  private editInPlace({ rules, presets, holds, experiments }: Resolved): boolean {
    const { last } = this;
    if (last?.rules.length !== rules.length || last.holds.length + holds.length > 0) return false;
    if (last.presets.length + presets.length > 0) return false;
    if (last.experiments.length + experiments.length > 0) return false;
    // The same array may have been changed since, which comparing it with itself would not show.
    if (last.rules === rules) return false;
    for (let index = 0; index < rules.length; index++) {
      const rule = rules[index]!;
      const before = last.rules[index]!;
      // Unlike `===`, this answers without reading either object from memory.
      if (Object.is(rule, before)) continue;
      const gate = this.byName.get(before.name)!;
      if (ruleIdentity(rule) !== gate.identity) return false;
      gate.update(rule);
    }
    return true;
  }

  private rebuild(resolved: Resolved): void {
    const { rules, presets, degradedUntilMs, holds, shadow } = resolved;
    const next = new Map<string, Gate>();
    for (const assigner of this.host.experiments.running.values()) {
      next.set(`experiment ${assigner.name}`, new EnrolGate(assigner));
    }
    for (const spec of rules.flatMap((rule) => this.specsOf(rule, resolved))) {
      const { rule, variants, group } = spec;
      const name = group ? `${rule.name} ${group.name}` : rule.name;
      let gate = this.byName.get(name);
      if (gate?.rule !== rule || variants || gate.assigner) {
        const identity = group?.identity ?? ruleIdentity(rule);
        if (!gate || gate.identity !== identity) gate = makeGate(spec, this.host);
        gate.update(rule, variants);
      }
      if (gate instanceof BreakerGate) {
        gate.holds = holds.filter((hold) => hold.rule === rule.name);
        const treated = next.get(`${name} treatment`);
        if (treated instanceof BreakerGate) treated.origin = gate;
      }
      next.set(name, gate);
    }
    const leftMs = (): number => (degradedUntilMs ? degradedUntilMs - this.host.serverNowMs() : 0);
    for (const preset of presets.filter(refusesAnything)) {
      const known = this.byName.get(presetRuleName(preset));
      const gate = known instanceof PresetGate ? known : new PresetGate(preset);
      next.set(gate.name, gate.follow(preset, leftMs, shadow));
    }
    for (const [name, gate] of this.byName) {
      if (next.get(name) !== gate) gate.close?.(!next.has(name));
    }
    this.byName = next;
  }

  private specsOf(rule: Rule, { variants, treatments }: Resolved): GateSpec | GateSpec[] {
    const spec = { rule, variants: variants.get(rule.name) };
    const treatment = treatments.get(rule.name);
    const assigner = treatment && this.host.experiments.running.get(treatment.experiment.name);
    return assigner ? groupGates(spec, treatment, assigner) : spec;
  }

  /** The first question about a rule starts the counting. */
  hotKeys(rule: string, count: number): HotKey[] {
    if (!(Number.isInteger(count) && count >= 1 && count <= MOST_HOT_KEYS)) {
      throw new RangeError(
        `A count of hot keys is from 1 to ${MOST_HOT_KEYS}, not ${String(count)}`,
      );
    }
    const gate = this.byName.get(rule);
    if (!(gate instanceof LimitGate) || gate.keys.by.length === 0) return [];
    gate.hotKeys ??= new HotKeys(this.host.clock);
    const hot: HotKey[] = [];
    for (const [key, calls] of gate.hotKeys.top()) {
      const attributes = gate.keys.attributesOf(key);
      if (attributes && hot.push({ attributes, calls }) === count) break;
    }
    return hot;
  }

  drain(): Omit<TrafficReport, 'resources'> {
    const gates = [...this.byName.values()];
    const nowMs = this.host.clock.now();
    const rules = gates
      .filter((gate) => !gate.idle)
      .map((gate) => (gate.group ? drainGroupGate(gate) : gate.drain()));
    const breakers = gates
      .filter((gate) => gate instanceof BreakerGate)
      .flatMap((gate) => gate.drainBreakers(nowMs));
    if (!this.last?.treatments.size) return { rules, breakers };
    return { rules: foldRules(rules), breakers: foldBreakers(breakers) };
  }

  /** Refuses waiting calls, and drops the gates whose counters are in a store. */
  close(): void {
    this.last = undefined;
    for (const [name, gate] of this.byName) {
      if (!(gate instanceof LimitGate)) continue;
      gate.refuseWaiting();
      gate.hotKeys?.close();
      if (gate.shared && this.byName.delete(name)) gate.close(false);
    }
  }
}
