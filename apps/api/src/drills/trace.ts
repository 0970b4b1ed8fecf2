import { RECOVERY_LIMIT_MS } from '@spillway/contracts';
import type { DrillPhase, DrillReport, SteadyState } from '@spillway/contracts';
import { emptyCell } from '../metrics/series/cell';
import { sumTexts, toText, type CellText } from '../metrics/series/cell-text';
import { floorTo, SECOND_MS } from '../metrics/series/time';
import { figuresOf, judge, spanOf, windowMsOf, type ReadSeconds } from './steady-state';

/** How much of the time before a drill its chart shows. */
const LEAD_IN_MS = 15_000;

/** What has been seen of a drill's condition. It is stored, so that any leader can go on with it. */
export type Trace = {
  /** The seconds before this one have been read. */
  untilMs: number;
  before: DrillPhase;
  during: CellText;
  after: DrillPhase | null;
  points: DrillReport['points'];
  /** A breaker that the drill concerns was last seen not closed just before this. */
  closedFromMs: number;
};

export interface Course {
  steady: SteadyState;
  startMs: number;
  /** When it ended, or else is due to. */
  endMs: number;
}

export interface Findings {
  /** Whether the newest second read had reports, and the condition held. */
  holds: boolean;
  /** How the condition first broke, in the seconds read that had faults. */
  breach?: string;
  recoveryMs?: number;
  /** It has recovered, or has been waited for long enough. */
  finished: boolean;
}

/** Adds the point of a second that had reports, and gives its window's figures. */
function plot(
  points: Trace['points'],
  steady: SteadyState,
  seconds: ReadSeconds,
  atMs: number,
): DrillPhase | undefined {
  if (!seconds.at(atMs)) return undefined;
  const figures = figuresOf(spanOf(seconds, atMs, windowMsOf(steady), steady.resource));
  const { calls, ...point } = figures;
  points.push({ atMs, ...point });
  return figures;
}

/** For a drill that is about to start, when the seconds before `untilMs` are complete. */
export function openTrace(steady: SteadyState, seconds: ReadSeconds, untilMs: number): Trace {
  const points: Trace['points'] = [];
  for (let atMs = untilMs - LEAD_IN_MS; atMs < untilMs; atMs += SECOND_MS) {
    plot(points, steady, seconds, atMs);
  }
  const before = figuresOf(
    spanOf(seconds, untilMs - SECOND_MS, windowMsOf(steady), steady.resource),
  );
  return { untilMs, before, during: toText(emptyCell()), after: null, points, closedFromMs: 0 };
}

/**
 * Reads the seconds up to `untilMs` into `trace`. The service has recovered from the start of the
 * first window that lies wholly after the end and the breakers' closing, and in which the condition holds.
 */
export function follow(
  trace: Trace,
  { steady, startMs, endMs }: Course,
  seconds: ReadSeconds,
  untilMs: number,
): Findings {
  const found: Findings = { holds: false, finished: false };
  for (; trace.untilMs < untilMs && !found.finished; trace.untilMs += SECOND_MS) {
    const atMs = trace.untilMs;
    const figures = plot(trace.points, steady, seconds, atMs);
    const verdict = figures && judge(steady, figures);
    found.holds = verdict?.is === 'holding';
    found.finished = atMs >= endMs + RECOVERY_LIMIT_MS;
    if (!verdict || atMs < floorTo(startMs, SECOND_MS)) continue;
    if (atMs < endMs) {
      const second = spanOf(seconds, atMs, SECOND_MS, steady.resource);
      trace.during = sumTexts([trace.during, toText(second)]);
      if (verdict.is === 'broken') found.breach ??= verdict.why;
    }
    const fromMs = atMs + SECOND_MS - windowMsOf(steady);
    if (fromMs < endMs) continue;
    trace.after = figures;
    if (!found.holds || fromMs < trace.closedFromMs) continue;
    // Seconds are counted whole, so the first one after the end stands for the end itself.
    const lateMs = Math.round(fromMs - endMs);
    found.recoveryMs = lateMs < SECOND_MS ? 0 : lateMs;
    found.finished = true;
  }
  return found;
}
