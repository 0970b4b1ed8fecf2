import {
  durationMs,
  listOf,
  splitHttpResource,
  type Match,
  type RateRule,
  type Rule,
} from '@spillway/contracts';

/** What a rate rule lets the whole fleet admit. A rule with `by` sets no such bound. */
export function fleetLimitPerS(rule: Rule, instances: number): number | undefined {
  if (rule.kind !== 'rate' || rule.by?.length) return undefined;
  const counters = rule.scope === 'cluster' ? 1 : instances;
  return (counters * rule.limit * 1_000) / durationMs(rule.per);
}

function covers(pattern: string, value: string | undefined): boolean {
  if (value === undefined) return false;
  return pattern.endsWith('*') ? value.startsWith(pattern.slice(0, -1)) : pattern === value;
}

/**
 * True only if every call of a resource meets the match; without a resource, every inbound call.
 * It errs towards false: a line that is missing misleads less than one that does not hold.
 */
export function matchesAllOf(resource: string | undefined): (match: Match | undefined) => boolean {
  const known = new Map<string, string>(
    Object.entries(
      resource === undefined
        ? { direction: 'inbound' }
        : { resource, ...splitHttpResource(resource) },
    ),
  );
  return (match) =>
    Object.entries(match ?? {}).every(([attribute, values]) =>
      listOf(values).some((value) => covers(String(value), known.get(attribute))),
    );
}

/** The tightest enforced rate that bounds all of a resource's traffic, or all of the service's. */
export function tightestLimit(
  rules: readonly Rule[],
  resource: string | undefined,
  instances: number,
): { rule: RateRule; perS: number } | undefined {
  const matches = matchesAllOf(resource);
  return rules
    .flatMap((rule) => {
      const perS = fleetLimitPerS(rule, instances);
      if (rule.kind !== 'rate' || perS === undefined) return [];
      const binds =
        (rule.mode ?? 'enforce') === 'enforce' && listOf<Match>(rule.except).length === 0;
      return binds && matches(rule.match) ? { rule, perS } : [];
    })
    .sort((a, b) => a.perS - b.perS)[0];
}
