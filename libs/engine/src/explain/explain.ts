import { canonicalAttribute, presetRuleName } from '@spillway/contracts';
import type { ExplainedRule, ExplainRequest, Explanation, RuleLayer } from '@spillway/contracts';
import { BreakerGate } from '../breaker/breaker-gate';
import { refusalStatus, type RefusalReason } from '../decision';
import { Engine } from '../engine';
import type { EngineContent } from '../engine-options';
import { resolveLayers } from '../layers';
import { LimitGate } from '../limit/limit-gate';
import { ManualClock } from '../manual-clock';
import { normalizePath, resolvedPath } from '../match/path';
import { Call } from '../pipeline/call';
import type { Gate } from '../pipeline/gate';
import { Plan } from '../pipeline/plans';
import { nearRules } from './near';
import { layersOf, type Circumstances } from './rule-layers';
import { breakerFinding, limitFinding, type Finding, type FleetState } from './verdicts';

async function findingOf(gate: Gate, call: Call, fleet: FleetState): Promise<Finding> {
  if (gate instanceof BreakerGate) return breakerFinding(gate, call, fleet);
  if (gate.stage === 'overload') {
    return call.direction === 'inbound'
      ? { verdict: 'unknown', why: 'Each instance sheds calls while it is overloaded.' }
      : { verdict: 'passes', why: 'Outbound calls are never shed.' };
  }
  // The gate is new, so its report tells whether it objected, in shadow mode too.
  await gate.reserve(call);
  const { refused, shadowed } = gate.drain();
  const passed = refused + shadowed === 0;
  if (gate instanceof LimitGate) return limitFinding(gate, call, passed, fleet);
  if (passed) return { verdict: 'passes', why: 'It lets this request through.' };
  const why = gate.stage === 'degradation' ? 'The preset turns it away.' : 'It denies the request.';
  return { verdict: 'refuses', why };
}

function reasonOf({ kind, limit }: ExplainedRule): RefusalReason {
  if (kind === 'degradation') return 'degraded';
  // A limit that could make no key refuses as an access rule does.
  const keyless = (kind === 'rate' || kind === 'concurrency') && limit === undefined;
  return keyless ? 'access' : (kind as RefusalReason);
}

function decisionOf(rules: ExplainedRule[]): Explanation['decision'] {
  const refuser = rules.find(({ verdict }) => verdict === 'refuses');
  if (!refuser) {
    return { allowed: true, certain: !rules.some(({ verdict }) => verdict === 'unknown') };
  }
  const reason = reasonOf(refuser);
  const status = refusalStatus(reason);
  return { allowed: false, certain: true, rule: refuser.rule, reason, status };
}

async function explainGate(
  gate: Gate,
  call: Call,
  now: Circumstances,
  fleet: FleetState,
): Promise<ExplainedRule> {
  const finding = await findingOf(gate, call, fleet);
  const preset = now.resolved.presets.find((each) => presetRuleName(each) === gate.name);
  const held = gate instanceof BreakerGate && gate.holdOn(call.resource);
  const layers: RuleLayer[] = preset
    ? [{ layer: 'preset', name: preset.name }]
    : layersOf(gate.rule, now);
  if (held) layers.push({ layer: 'hold' });
  if (!held && gate.ruleFor(call).mode === 'shadow' && finding.verdict !== 'passes') {
    finding.verdict = finding.verdict === 'unknown' ? 'passes' : 'shadowed';
    finding.why += ' In shadow mode it refuses nothing.';
  }
  return { rule: gate.name, kind: gate.stage, ...finding, layers, group: gate.group?.name };
}

/** Puts one request to every rule of an engine that is made for it, so that nothing is spent. */
export async function explain(
  content: EngineContent,
  { resource, attributes: given, cost, direction }: ExplainRequest,
  nowMs: number,
  fleet: FleetState,
): Promise<Explanation> {
  const attributes = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [canonicalAttribute(name), value]),
  );
  const engine = new Engine({ clock: new ManualClock(nowMs) });
  engine.apply(content);
  const resolved = resolveLayers(content, nowMs);
  const plan = new Plan(resource).compile(resource, engine.ruleSet, {
    labels: engine.labels,
    checks: 'inbound',
  });
  const options = { cost, atOnce: true };
  const callTo = (path?: string): Call =>
    new Call(plan, resource, direction, { ...attributes, path }, options, true, engine);
  const request = callTo(attributes.path?.toString());
  const groups = Object.fromEntries(engine.experiments.groupsOf(request));
  const now = { content, resolved, request, groups, nowMs };

  // As in the pipeline, a path with dot segments meets the rules of both of its meanings.
  const path = request.get('path');
  const met = new Map<Gate, Call>();
  for (const call of [request, callTo(path && resolvedPath(normalizePath(path)))]) {
    for (const gate of plan.gatesFor(call)) {
      const applies = gate.stage !== 'experiment' && (gate.matches?.(call) ?? true);
      if (applies && !met.has(gate)) met.set(gate, call);
    }
  }
  const rules = await Promise.all(
    [...met].map(([gate, call]) => explainGate(gate, call, now, fleet)),
  );
  const names = new Set(rules.map(({ rule }) => rule));
  const others = resolved.rules.filter(({ name }) => !names.has(name));
  return {
    revision: content.revision ?? 0,
    level: engine.level,
    preset: resolved.presets.at(-1)?.name ?? null,
    groups,
    decision: decisionOf(rules),
    rules,
    near: nearRules(others, request),
  };
}
