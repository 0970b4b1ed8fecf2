import type { BreakerRule, ExplainedRule, LimitRule } from '@spillway/contracts';
import { moves } from '../adaptive/adaptation';
import type { BreakerGate } from '../breaker/breaker-gate';
import type { Quota } from '../counter';
import type { LimitGate } from '../limit/limit-gate';
import { Quotas } from '../limit/quotas';
import type { Call } from '../pipeline/call';

/** The state of the fleet, which an engine made for one question does not have. */
export interface FleetState {
  /** What a key of a shared counter has at hand; undefined when the store does not answer. */
  remaining(
    rule: LimitRule,
    counter: string,
    key: string,
    quota: Quota,
  ): Promise<number | undefined>;
  /** On how many instances a breaker is not closed. */
  tripped(rule: BreakerRule, resource: string): { tripped: number; instances: number };
}

export type Finding = Omit<ExplainedRule, 'rule' | 'kind' | 'layers' | 'group'>;

/** `passed` is what the rule said with nothing spent. */
export async function limitFinding(
  gate: LimitGate,
  call: Call,
  passed: boolean,
  fleet: FleetState,
): Promise<Finding> {
  const rule = gate.ruleFor(call);
  const own = gate.keys.keyOf(call);
  if (own === undefined) {
    const lacked = gate.keys.by.filter((name) => call.get(name) === undefined).join(' or ');
    const skips = rule.onMissing === 'skip';
    const why = `The request has no ${lacked}, and the rule ${skips ? 'skips' : 'refuses'} such requests.`;
    return { verdict: skips ? 'passes' : 'refuses', why };
  }
  if (rule.limit === 'auto') {
    return { verdict: 'unknown', why: 'Each instance finds its own limit from its latency.' };
  }
  const quotas = new Quotas(rule);
  const quota = quotas.quotaOf(call);
  const key = gate.publicKey(own);
  const numbers = {
    key: gate.keys.by.length > 0 ? key : undefined,
    limit: quota.limit,
    per: rule.kind === 'rate' ? rule.per : undefined,
  };
  const finding = (verdict: Finding['verdict'], why: string, remaining?: number): Finding => {
    const override = quota === quotas.base ? '' : ' An override sets the limit.';
    return { ...numbers, verdict, why: why + override, remaining };
  };
  if (quota.limit === 0) return finding('refuses', 'The limit is 0.');
  const moving = moves(rule);
  const cost = rule.kind === 'rate' && !gate.group ? (call.options?.cost ?? 1) : 1;
  if ((!passed && !moving) || cost > quota.capacity) {
    return finding('refuses', 'The cost is more than the counter ever holds.');
  }
  if (rule.scope !== 'cluster') return finding('unknown', 'Each instance keeps its own count.');
  const remaining = await fleet.remaining(rule, gate.identity, key, quota);
  if (remaining === undefined) return finding('unknown', 'The counter store does not answer.');
  // A leaky bucket has one turn at hand, whatever it costs.
  const paced = rule.kind === 'rate' && rule.algorithm === 'leaky-bucket';
  if (remaining >= (paced ? 1 : cost)) {
    const why = 'There is room under the ceiling, but an instance may have lowered the limit.';
    return moving
      ? finding('unknown', why, remaining)
      : finding('passes', 'There is room.', remaining);
  }
  return rule.queue
    ? finding('waits', `It would queue for up to ${rule.queue.maxWait}.`, remaining)
    : finding('refuses', 'The limit is used up.', remaining);
}

export function breakerFinding(gate: BreakerGate, call: Call, fleet: FleetState): Finding {
  const hold = gate.holdOn(call.resource);
  if (hold) return { verdict: hold.state === 'open' ? 'refuses' : 'passes', why: hold.cause };
  const { tripped, instances } = fleet.tripped(gate.rule, call.resource);
  if (tripped === 0) return { verdict: 'passes', why: 'No instance reports it open.' };
  // Instances report the breaker of the group that is worse off, and not which group that is.
  const whose = gate.assigner ? ', for one group at least' : '';
  const why = `It is open or half-open on ${tripped} of ${instances} instances${whose}.`;
  return { verdict: tripped < instances || gate.assigner ? 'unknown' : 'refuses', why };
}
