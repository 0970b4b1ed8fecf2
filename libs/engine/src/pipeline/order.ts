import type { Rule } from '@spillway/contracts';

/** The pipeline, and the only place that states its order. A drill's faults come last: `Injector`. */
const STAGES = [
  'experiment',
  'access',
  'degradation',
  'overload',
  'breaker',
  'rate',
  'concurrency',
] as const;
export type Stage = (typeof STAGES)[number];

/**
 * Within a stage, local rules go before shared ones, so that a local refusal costs no round trip,
 * and keyed before unkeyed, so that one client over its limit never touches what all clients share.
 */
export function rankOf({ stage, rule }: { stage: Stage; rule: Rule }): number {
  const shared = 'scope' in rule && rule.scope === 'cluster';
  const keyed = 'by' in rule && Boolean(rule.by?.length);
  return STAGES.indexOf(stage) * 4 + (shared ? 2 : 0) + (keyed ? 0 : 1);
}
