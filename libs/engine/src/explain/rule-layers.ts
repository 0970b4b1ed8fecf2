import { canonicalJson, patchFor, schedulesAt, trialIn, withSchedule } from '@spillway/contracts';
import type { Group, Rule, RuleLayer } from '@spillway/contracts';
import type { Layers, Resolved } from '../layers';
import { compileMatches } from '../match/compile-match';
import type { Request } from '../match/request';

export interface Circumstances {
  content: Layers;
  resolved: Resolved;
  request: Request;
  groups: Record<string, Group>;
  nowMs: number;
}

/** The layers that have a say in a rule for one request, in the order of `resolveLayers`. */
export function layersOf(rule: Rule, now: Circumstances): RuleLayer[] {
  const { content, resolved, request, groups, nowMs } = now;
  const layers: RuleLayer[] = [];
  const add = (when: unknown, layer: RuleLayer['layer'], name?: string): void => {
    if (when) layers.push({ layer, name });
  };
  const named = ({ name }: { name: string }): boolean => name === rule.name;
  const live = content.live?.filter(({ expiresAtMs = Infinity }) => expiresAtMs > nowMs) ?? [];
  const saved = content.policy.rules?.find(named);
  const tried = trialIn(live)?.patch.trial?.rules.find(named);
  add(!saved && !tried, 'sla');
  add(saved, 'policy');
  const stated = saved ?? rule;
  for (const schedule of schedulesAt(resolved.policy.schedules, nowMs).inForce) {
    const changes = canonicalJson(withSchedule(stated, schedule)) !== canonicalJson(stated);
    add(changes || patchFor(rule, schedule.rules), 'schedule', schedule.name);
  }
  add(tried, 'trial');
  const experiment = resolved.treatments.get(rule.name)?.experiment.name;
  add(experiment && groups[experiment] === 'treatment', 'experiment', experiment);
  for (const { name, rules, except } of resolved.presets) {
    add(patchFor(rule, rules) && !compileMatches(except)(request), 'preset', name);
  }
  add(resolved.shadow && rule.kind !== 'access', 'shadow');
  return layers;
}
