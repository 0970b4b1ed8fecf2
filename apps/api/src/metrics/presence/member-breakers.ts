import type { BreakerReport } from '@spillway/contracts';
import type { MemberBreaker } from './member';

/** Longer than the alerts run behind the reports. */
const OPENING_KEPT_MS = 15_000;

/** A rule's name holds no space. */
export const pairOf = ({ rule, resource }: Pick<MemberBreaker, 'rule' | 'resource'>): string =>
  `${rule} ${resource}`;

/** An instance's breakers after a report. An opening outlasts the report that told of it. */
export function breakersAfter(
  before: readonly MemberBreaker[],
  reports: readonly BreakerReport[],
  nowMs: number,
): MemberBreaker[] {
  const openings = new Map(
    before
      .filter(({ openedAtMs = -Infinity }) => nowMs - openedAtMs < OPENING_KEPT_MS)
      .map((breaker) => [pairOf(breaker), breaker.openedAtMs]),
  );
  return reports.map((report) => {
    const { rule, resource, state, held, experiment, cause, opened, nextProbeInMs } = report;
    const nextProbeAtMs = nextProbeInMs === undefined ? undefined : nowMs + nextProbeInMs;
    const openedAtMs =
      opened > 0 ? nowMs : openings.size > 0 ? openings.get(pairOf(report)) : undefined;
    return { rule, resource, state, held, experiment, cause, nextProbeAtMs, openedAtMs };
  });
}
