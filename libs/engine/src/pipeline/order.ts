import type { Rule, RuleKind } from '@spillway/contracts';

/** The pipeline. This is the only place that states its order. */
const STAGES: readonly RuleKind[] = ['access', 'breaker', 'rate', 'concurrency'];

/**
 * Within a stage, local rules go before shared ones, so that a local refusal costs no round trip,
 * and keyed before unkeyed, so that one client over its limit never touches what all clients share.
 */
export function rankOf(rule: Rule): number {
  const shared = 'scope' in rule && rule.scope === 'cluster';
  const keyed = 'by' in rule && Boolean(rule.by?.length);
  return STAGES.indexOf(rule.kind) * 4 + (shared ? 2 : 0) + (keyed ? 0 : 1);
}
