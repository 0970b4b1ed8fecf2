import type { Preview, PreviewDoubt, TraceSegment } from '@spillway/contracts';
import { MAX_SEEN } from '../trace/recorder';

/** What one report said of its instance's traffic. */
export interface Recorded {
  instance: string;
  secondMs: number;
  /** All that the instance decided, recorded or not. */
  requests: number;
  segment?: TraceSegment;
}

export interface Coverage {
  fromMs: number;
  toMs: number;
  requests: number;
  /** The share of those that no usable segment was drawn from. */
  missedShare: number;
  reports: Recorded[];
}

export type Unknown = Extract<Preview, { outcome: 'unknown' }>;

const MAX_MISSED_SHARE = 0.01;

export function unknown(doubt: PreviewDoubt, why: string): Unknown {
  return { outcome: 'unknown', doubt, why };
}

/** The longest span up to now in which nearly all requests were recorded with these attributes. */
export function coverageOf(all: readonly Recorded[], needed: string[]): Coverage | Unknown {
  const lacking = (segment: TraceSegment): string | undefined =>
    needed.find((name) => !segment.attributes.includes(name));
  const seconds = new Map<number, { requests: number; seen: number }>();
  let lacked: string | undefined;
  for (const { secondMs, requests, segment } of all) {
    const second = seconds.get(secondMs) ?? { requests: 0, seen: 0 };
    seconds.set(secondMs, second);
    const name = segment && lacking(segment);
    lacked ??= name;
    second.requests += requests;
    if (segment && !name) second.seen += segment.seen;
  }
  const newestFirst = [...seconds].sort(([a], [b]) => b - a);
  let [requests, seen] = [0, 0];
  let best: Omit<Coverage, 'reports'> | undefined;
  for (const [fromMs, second] of newestFirst) {
    requests += second.requests;
    seen += second.seen;
    const missedShare = Math.max(0, 1 - seen / requests);
    if (second.seen > 0 && missedShare <= MAX_MISSED_SHARE) {
      best = { fromMs, toMs: newestFirst[0]![0] + 1_000, requests, missedShare };
    }
  }
  if (best) {
    const { fromMs } = best;
    const inSpan = all.filter(({ secondMs }) => secondMs >= fromMs);
    const usable = (each: Recorded): Recorded =>
      each.segment && lacking(each.segment) ? { ...each, segment: undefined } : each;
    return { ...best, reports: inSpan.map(usable) };
  }
  if (requests === 0) return unknown('no-traffic', 'No traffic has been recorded lately.');
  if (lacked) {
    const why = `"${lacked}" was not recorded. Instances record it once a saved rule names it.`;
    return unknown('not-recorded', why);
  }
  return unknown(
    'thin-sample',
    `Only ${Math.floor((100 * seen) / requests)}% of the traffic was looked at. An instance has ` +
      `recording turned off, or decides more than ${MAX_SEEN.toLocaleString('en')} requests a second.`,
  );
}
