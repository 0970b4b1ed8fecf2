import type { Member, MemberBreaker } from '../../metrics/presence/member';
import { Groups } from '../../metrics/series/groups';

type Members = readonly Pick<Member, 'breakers'>[];

const known = new WeakMap<Members, Groups<string, MemberBreaker>>();

/**
 * A rule's breakers that are not closed, or that have opened since `sinceMs` and closed again.
 * Those that an operator holds are left out. The fleet is gone through once, however many rules ask.
 */
export function trippedBreakers(
  members: Members,
  rule: string,
  sinceMs = Infinity,
): MemberBreaker[] {
  let byRule = known.get(members);
  if (!byRule) {
    known.set(members, (byRule = new Groups()));
    for (const { breakers } of members) {
      for (const breaker of breakers) {
        const hasTripped = breaker.state !== 'closed' || breaker.openedAtMs !== undefined;
        if (hasTripped && !breaker.held) byRule.add(breaker.rule, breaker);
      }
    }
  }
  return (byRule.get(rule) ?? []).filter(
    ({ state, openedAtMs }) => state !== 'closed' || openedAtMs! >= sinceMs,
  );
}
