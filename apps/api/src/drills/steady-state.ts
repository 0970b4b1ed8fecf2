import { durationMs, histogramCount, quantileMs, shareRatio } from '@spillway/contracts';
import { STEADY_WINDOW, type DrillPhase, type SteadyState } from '@spillway/contracts';
import { cellsOf, type Evidence } from '../degradation/triggers/reading';
import { sumCells, type Cell } from '../metrics/series/cell';
import { SECOND_MS } from '../metrics/series/time';

export type ReadSeconds = Evidence['seconds'];

export type Verdict = { is: 'holding' | 'unknown' } | { is: 'broken'; why: string };

/** Shares are compared as floats, in which 1 - 1/1000 must not fall short of 99.9%. */
const EPSILON = 1e-9;

export const windowMsOf = ({ window = STEADY_WINDOW }: SteadyState): number => durationMs(window);

/** The `spanMs` that end with the second at `secondMs`, of `resource` or else the whole service. */
export function spanOf(
  seconds: ReadSeconds,
  secondMs: number,
  spanMs: number,
  resource: string | undefined,
): Cell {
  return sumCells(cellsOf({ seconds, secondMs, members: [] }, spanMs / SECOND_MS, resource));
}

/** Of the calls that ended or were refused with 503. One still in flight is neither good nor bad. */
export function figuresOf({ errors, unavailable, latency }: Cell): DrillPhase {
  const ended = histogramCount(latency);
  const calls = ended + unavailable;
  return {
    calls,
    p99Ms: quantileMs(latency, 0.99),
    errorRate: ended > 0 ? errors / ended : null,
    availability: calls > 0 ? (ended - errors) / calls : null,
  };
}

const percent = (ratio: number): string => `${Number((ratio * 100).toFixed(2))}%`;

export function judge(steady: SteadyState, figures: DrillPhase): Verdict {
  const { p99Ms, errorRate, availability } = figures;
  const broken = (what: string, is: string): Verdict => ({
    is: 'broken',
    why: `${what} of ${steady.resource ?? 'the service'} was ${is}`,
  });
  if (steady.p99 && p99Ms !== null && p99Ms > durationMs(steady.p99)) {
    return broken('P99', `${Number(p99Ms.toPrecision(3))}ms, above ${steady.p99}`);
  }
  if (steady.errorRate && errorRate && errorRate > shareRatio(steady.errorRate) + EPSILON) {
    return broken('The error rate', `${percent(errorRate)}, above ${steady.errorRate}`);
  }
  if (availability === null) return { is: 'unknown' };
  if (steady.availability && availability < shareRatio(steady.availability) - EPSILON) {
    return broken('Availability', `${percent(availability)}, below ${steady.availability}`);
  }
  return { is: (steady.p99 || steady.errorRate) && p99Ms === null ? 'unknown' : 'holding' };
}
