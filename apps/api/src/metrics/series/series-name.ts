import type { CallerReport, Direction, Group } from '@spillway/contracts';

/**
 * A `cohorts` cell holds a group's counts by cohort in place of a histogram. A `caller` cell is empty:
 * its name is all that it tells. Neither is rolled up.
 */
export type SeriesKind = Direction | 'rule' | 'group' | 'cohorts' | 'caller';

/** A service's inbound resources together. Every second that had a report has this series. */
export const TOTAL = 'total';

export function seriesName(kind: SeriesKind, name: string): string {
  return `${kind}:${name}`;
}

/** The name of a `group` or `cohorts` series. An experiment's name holds no slash. */
export function groupName(experiment: string, group: Group, direction: Direction): string {
  return `${experiment}/${group}/${direction}`;
}

/** Undoes `seriesName`. Not for `TOTAL`. */
export function parseSeriesName(series: string): { kind: SeriesKind; name: string } {
  const colon = series.indexOf(':');
  return { kind: series.slice(0, colon) as SeriesKind, name: series.slice(colon + 1) };
}

/** The name of a `caller` series. A service's name holds no space. */
export function callerName({ caller, host }: CallerReport): string {
  return `${caller} ${host}`;
}

export function parseCallerName(name: string): CallerReport {
  const [caller = '', host = ''] = name.split(' ', 2);
  return { caller, host };
}
