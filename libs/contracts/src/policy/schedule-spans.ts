import { dateAndTimeMs, timeOfDayMs, WEEKDAYS, type Schedule } from './schedule';
import { DAY_MS, instantOf, localTimeAt } from './zoned-time';

/** Instants: it holds at `fromMs`, and no longer at `untilMs`. */
export interface Span {
  readonly fromMs: number;
  readonly untilMs: number;
}

/** Two weeks, since a change of the clocks can swallow one week's span whole. */
const DAYS_AHEAD = 14;

function* localSpans({ days, from, until, timeZone }: Schedule, nowMs: number): Generator<Span> {
  if (!days) return yield { fromMs: dateAndTimeMs(from), untilMs: dateAndTimeMs(until) };
  const [startMs, endMs] = [timeOfDayMs(from), timeOfDayMs(until)];
  const today = Math.floor(localTimeAt(timeZone, nowMs) / DAY_MS);
  for (let day = today - 1; day <= today + DAYS_AHEAD; day++) {
    // Day 0 was a Thursday.
    if (!days.includes(WEEKDAYS[(day + 3) % 7]!)) continue;
    const lastDay = endMs > startMs ? day : day + 1;
    yield { fromMs: day * DAY_MS + startMs, untilMs: lastDay * DAY_MS + endMs };
  }
}

/** The span that holds at `nowMs`, or else the next one. Undefined once a schedule is over. */
export function spanOf(schedule: Schedule, nowMs: number): Span | undefined {
  for (const local of localSpans(schedule, nowMs)) {
    const untilMs = instantOf(schedule.timeZone, local.untilMs);
    if (untilMs <= nowMs) continue;
    const fromMs = instantOf(schedule.timeZone, local.fromMs);
    if (fromMs < untilMs) return { fromMs, untilMs };
  }
  return undefined;
}

/** Those in force at `nowMs`, in the policy's order, and when one next starts or ends. */
export function schedulesAt(
  schedules: readonly Schedule[] | undefined,
  nowMs: number,
): { inForce: Schedule[]; untilMs: number } {
  const inForce: Schedule[] = [];
  let untilMs = Infinity;
  for (const schedule of schedules ?? []) {
    const span = spanOf(schedule, nowMs);
    if (!span) continue;
    if (span.fromMs <= nowMs) inForce.push(schedule);
    untilMs = Math.min(untilMs, span.fromMs <= nowMs ? span.untilMs : span.fromMs);
  }
  return { inForce, untilMs };
}
