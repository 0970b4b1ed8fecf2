import type { Direction } from '@spillway/contracts';

export type SeriesKind = Direction | 'rule';

/** A service's inbound resources together. Every second that had a report has this series. */
export const TOTAL = 'total';

export function seriesName(kind: SeriesKind, name: string): string {
  return `${kind}:${name}`;
}

/** Undoes `seriesName`. Not for `TOTAL`. */
export function parseSeriesName(series: string): { kind: SeriesKind; name: string } {
  const colon = series.indexOf(':');
  return { kind: series.slice(0, colon) as SeriesKind, name: series.slice(colon + 1) };
}
