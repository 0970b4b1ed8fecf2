import {
  descriptorNames,
  ENVOY_UNIT_MS,
  ENVOY_UNITS,
  type EnvoyDescriptor,
  type EnvoyRequest,
  type EnvoyResponse,
} from '@spillway/contracts';
import { Quota, type Attributes, type Decision, type ProxiedOptions } from '@spillway/engine';
import { LRUCache } from 'lru-cache';
import type { Decider } from '../decider';
import { OVERRIDE_KEY, OVERRIDE_UNIT, overrideRuleName, type EnvoyTerms } from './envoy-door';

type Status = EnvoyResponse['statuses'][number];
type Described = Attributes & { resource: string };

const UINT32_MAX = 2 ** 32 - 1;
const UNIT_BY_MS = new Map<number, (typeof ENVOY_UNITS)[number]>(
  ENVOY_UNITS.map((unit) => [ENVOY_UNIT_MS[unit], unit]),
);

/** A key keeps its lease only while it is given the very same quota. */
const quotas = new LRUCache<string, Quota, [number, number]>({
  max: 10_000,
  memoMethod: (_key, _stale, { context }) => new Quota(...context),
});

function describe({ entries, limit }: EnvoyDescriptor): Described {
  const names = descriptorNames(entries.map(({ key }) => key));
  const attributes: Record<string, string> & Described = { resource: names.resource };
  entries.forEach(({ value }, index) => (attributes[names.attributes[index]!] = value));
  if (!limit) return attributes;
  return { ...attributes, [OVERRIDE_UNIT]: limit.unit, [OVERRIDE_KEY]: JSON.stringify(attributes) };
}

/** A descriptor's own limit takes the place of every rate rule. */
function overriding({
  requestsPerUnit,
  unit,
}: NonNullable<EnvoyDescriptor['limit']>): ProxiedOptions {
  const name = overrideRuleName(unit);
  const context: [number, number] = [requestsPerUnit, ENVOY_UNIT_MS[unit]];
  return { quota: quotas.memo(context.join(), { context }), spares: (rule) => rule !== name };
}

function statusOf(decision: Decision, refunded: number): Status {
  const { allowed, rule, limit, perMs, remaining = 0 } = decision;
  const code = allowed ? 'OK' : 'OVER_LIMIT';
  if (limit === undefined || !perMs) return { code };
  // No wait helps a cost above the limit. Envoy's service then gives the end of the window.
  const resetMs = decision.resetMs ?? perMs - (Date.now() % perMs);
  return {
    code,
    currentLimit: {
      name: rule!,
      requestsPerUnit: Math.min(limit, UINT32_MAX),
      unit: UNIT_BY_MS.get(perMs) ?? 'UNKNOWN',
    },
    limitRemaining: Math.min(remaining + refunded, UINT32_MAX),
    durationUntilReset: `${Math.ceil(resetMs / 1_000)}s`,
  };
}

/** Decides each descriptor as one request. If the whole is refused, none of them is charged. */
export async function decideDescriptors(
  { engine, extra: terms }: Decider<EnvoyTerms>,
  { descriptors, hitsAddend }: EnvoyRequest,
): Promise<EnvoyResponse> {
  const described = descriptors.map(describe);
  const configured = described.filter((_, index) => !descriptors[index]!.limit);
  const parts = descriptors.map(({ limit, hitsAddend: own, isNegativeHits }, index) => {
    const attributes = described[index]!;
    // Units are never handed back on a caller's word, and must not be charged a second time either.
    const cost = isNegativeHits ? 0 : (own ?? (hitsAddend || 1));
    const { replaced, quota } = limit
      ? { replaced: [], quota: false }
      : terms.of(attributes, configured);
    const options: ProxiedOptions = { cost, atOnce: true, ...(limit && overriding(limit)) };
    if (replaced.length > 0) options.spares = (rule) => replaced.includes(rule);
    return { cost, quota, call: engine.checkProxied(attributes.resource, attributes, options) };
  });
  const calls = await Promise.all(parts.map(({ call }) => call));
  const decisions = calls.map(({ decision }) => decision);

  const quotaLeft = decisions.some(({ allowed }, index) => allowed && parts[index]!.quota);
  const refusal = decisions.find(
    ({ allowed, reason }, index) =>
      !allowed && !(quotaLeft && reason === 'rate' && parts[index]!.quota),
  );
  if (refusal) for (const call of calls) call.revoke(refusal);
  return {
    overallCode: refusal ? 'OVER_LIMIT' : 'OK',
    statuses: decisions.map((decision, index) =>
      statusOf(decision, refusal && decision.allowed ? parts[index]!.cost : 0),
    ),
  };
}
