import { ENVOY_OVERRIDE_PREFIX, type BreakerStatus, type ServiceStatus } from '@spillway/contracts';
import { activeIn, refusingLevel } from '../degradation/active';
import { haltProblems } from '../experiments/halts';
import { errorShare, isFailing, rank, type Concern } from '../fleet/health';
import { formatCount, formatMs, formatShare, plural } from '../format/figures';
import { formatSpan } from '../format/time';

/** One thing that is wrong now, and where to look into it. */
export interface Problem extends Concern {
  key: string;
  detail: string;
  target: { rule: string } | { resource: string } | 'instances' | 'degradation' | 'experiments';
}

function fleetProblems(status: ServiceStatus): Problem[] {
  const { instances, instancesCurrent, instancesWithoutStore, lastReportAtMs } = status;
  const found: Problem[] = [];
  const add = (when: unknown, kind: Problem['kind'], title: string, detail: string): void => {
    if (when) found.push({ key: kind, kind, title, detail, target: 'instances' });
  };
  const who =
    !instancesWithoutStore && (status.endpointsWithoutStore || instances === 0)
      ? 'The check endpoints'
      : `${instancesWithoutStore || 'Some'} of ${plural(instances, 'instance')}`;
  add(
    instancesWithoutStore || status.rules.some((rule) => rule.withoutStorePerS > 0),
    'withoutStore',
    'Deciding without the store',
    `${who}. Fleet-wide limits are not exact.`,
  );
  add(
    !status.rates,
    'silent',
    instances === 0 ? 'No instance is connected' : 'No instance is reporting',
    lastReportAtMs === null
      ? 'See how to connect one.'
      : `The last report came ${formatSpan(status.atMs - lastReportAtMs)} ago.`,
  );
  add(
    instancesCurrent < instances,
    'behind',
    `${plural(instances - instancesCurrent, 'instance')} on old rules`,
    `The latest change has reached ${instancesCurrent} of ${instances}.`,
  );
  return found;
}

function breakerProblem({
  rule,
  resource,
  closed,
  open,
  halfOpen,
  instances,
}: BreakerStatus): Problem {
  const state = open > 0 ? 'open' : 'half-open';
  const cause = instances.some(({ held }) => held) ? 'Held by an operator' : instances[0]?.cause;
  return {
    key: `breaker ${rule} ${resource}`,
    kind: 'breaker',
    title: `Breaker ${state}: ${resource}`,
    detail: `On ${open || halfOpen} of ${plural(closed + open + halfOpen, 'instance')}. ${cause ?? ''}`,
    target: { resource },
  };
}

function trafficProblems({ resources, rules, breakers }: ServiceStatus): Problem[] {
  const tripped = breakers.filter(({ open, halfOpen }) => open + halfOpen > 0);
  const explained = new Set(tripped.map(({ rule }) => rule));
  const refused = new Map<string, string[]>(rules.map(({ rule }) => [rule, []]));
  for (const { resource, refusedBy } of resources) {
    for (const { rule } of refusedBy) refused.get(rule)?.push(resource);
  }
  return [
    ...tripped.map(breakerProblem),
    ...rules
      .filter(({ evictedPerS }) => evictedPerS > 0)
      .map<Problem>(({ rule, evictedPerS }) => ({
        key: `evicting ${rule}`,
        kind: 'evicting',
        title: `Evicting keys: ${rule}`,
        detail: `${formatCount(evictedPerS)}/s start afresh. Raise the SDK’s maxKeys.`,
        target: { rule },
      })),
    ...resources
      .filter(isFailing)
      .sort((a, b) => b.errorsPerS - a.errorsPerS)
      .map<Problem>((resource) => ({
        key: `failing ${resource.direction} ${resource.resource}`,
        kind: 'failing',
        title: `Failing: ${resource.resource}`,
        detail: `${formatShare(errorShare(resource))} of calls fail. P99 is ${formatMs(resource.p99Ms)}.`,
        target: { resource: resource.resource },
      })),
    ...rules
      .filter(({ rule, refusedPerS }) => refusedPerS > 0 && !explained.has(rule))
      .sort((a, b) => b.refusedPerS - a.refusedPerS)
      .map<Problem>(({ rule, refusedPerS }) => {
        const hit = refused.get(rule) ?? [];
        const where = hit.length === 1 ? hit[0] : plural(hit.length, 'resource');
        const level = refusingLevel(rule);
        const place = rule.startsWith(ENVOY_OVERRIDE_PREFIX)
          ? { resource: hit[0] ?? '' }
          : { rule };
        return {
          key: `refusing ${rule}`,
          kind: 'refusing',
          title: `Refusing: ${level ? `level ${level}` : rule}`,
          detail: `${formatCount(refusedPerS)}/s on ${where}`,
          target: level ? 'degradation' : place,
        };
      }),
  ];
}

function holdProblems({ live }: ServiceStatus): Problem[] {
  return live.flatMap<Problem>(({ id, owner, reason, patch: { hold } }) =>
    hold
      ? {
          key: id,
          kind: 'held',
          title: `Held ${hold.state}: ${hold.resource ?? hold.rule}`,
          detail: `${owner}: ${reason}`,
          target: { rule: hold.rule },
        }
      : [],
  );
}

function degradationProblems({ live }: ServiceStatus): Problem[] {
  const active = activeIn(live);
  if (!active) return [];
  const { level, owner, reason } = active;
  const title = `Degraded: level ${level}`;
  return [
    {
      key: 'degraded',
      kind: 'degraded',
      title,
      detail: `${owner}: ${reason}`,
      target: 'degradation',
    },
  ];
}

/** Everything that is wrong with a service now, worst first. */
export function findProblems(status: ServiceStatus): Problem[] {
  return [
    ...degradationProblems(status),
    ...fleetProblems(status),
    ...trafficProblems(status),
    ...holdProblems(status),
    ...haltProblems(status),
  ].sort((a, b) => rank(a) - rank(b));
}
