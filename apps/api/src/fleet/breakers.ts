import type { BreakerStatus } from '@spillway/contracts';
import type { Member } from '../metrics/presence/member';
import { pairOf } from '../metrics/presence/member-breakers';
import { entryOf } from '../metrics/series/groups';

const MAX_LISTED = 50;
const COUNTED_AS = { closed: 'closed', open: 'open', 'half-open': 'halfOpen' } as const;
const WORST_FIRST = ['open', 'half-open', 'closed'] as const;

/** Each pair of rule and resource across the fleet, those that are not closed first. */
export function breakerStatuses(members: readonly Member[]): BreakerStatus[] {
  const statuses = new Map<string, BreakerStatus>();
  for (const state of WORST_FIRST) {
    for (const { id, name, breakers } of members) {
      for (const breaker of breakers) {
        if (breaker.state !== state) continue;
        const { rule, resource, held, cause, nextProbeAtMs } = breaker;
        const status = entryOf(statuses, pairOf(breaker), () => ({
          rule,
          resource,
          closed: 0,
          open: 0,
          halfOpen: 0,
          instances: [],
        }));
        status[COUNTED_AS[state]]++;
        if (status.instances.length < MAX_LISTED) {
          status.instances.push({ id, name, state, held, cause, nextProbeAtMs });
        }
      }
    }
  }
  return [...statuses.values()];
}

export function countOpenBreakers(members: readonly Member[]): number {
  const open = members.flatMap(({ breakers }) =>
    breakers.filter(({ state }) => state !== 'closed'),
  );
  return new Set(open.map(pairOf)).size;
}
