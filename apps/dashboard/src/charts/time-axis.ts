export interface Span {
  fromMs: number;
  toMs: number;
  stepMs: number;
}

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const TICK_STEPS_MS = [0.25, 1, 3, 10, 60, 240, 1_440, 7_200].map((minutes) => minutes * MINUTE_MS);

/** Adds an empty point after each one that the next step does not follow, which breaks the line. */
export function withGaps<P extends { atMs: number }>(
  points: readonly P[],
  stepMs: number,
): (P | { atMs: number })[] {
  return points.flatMap((point, index) => {
    const next = points[index + 1];
    return next && next.atMs - point.atMs > stepMs ? [point, { atMs: point.atMs + stepMs }] : point;
  });
}

/** At most eight round local times, so that labels slide with the data instead of flickering. */
export function timeTicks({ fromMs, toMs }: Span): number[] {
  const everyMs = TICK_STEPS_MS.find((ms) => (toMs - fromMs) / ms <= 7.5) ?? toMs - fromMs;
  const zoneMs = new Date(toMs).getTimezoneOffset() * MINUTE_MS;
  const ticks = [];
  const firstMs = Math.ceil((fromMs - zoneMs) / everyMs) * everyMs + zoneMs;
  for (let atMs = firstMs; atMs <= toMs; atMs += everyMs) ticks.push(atMs);
  return ticks;
}

const seconds = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const minutes = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
const days = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export function formatTick(atMs: number, { fromMs, toMs }: Span): string {
  if (toMs - fromMs > 2 * DAY_MS) return days.format(atMs);
  return (toMs - fromMs > 2 * MINUTE_MS ? minutes : seconds).format(atMs);
}
