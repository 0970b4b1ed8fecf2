export const SECOND_MS = 1_000;
export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** How far back each resolution reaches. */
export const SECONDS_KEPT_MS = 15 * MINUTE_MS;
export const MINUTES_KEPT_MS = 2 * DAY_MS;
export const HOURS_KEPT_MS = 30 * DAY_MS;

/** A report that waited for a connection still counts in its own second for this long. */
export const LATE_LIMIT_MS = 90_000;

/** The time that a second's reports get to arrive, on any replica, before it is shown. */
export const SETTLE_MS = 300;

export function floorTo(atMs: number, stepMs: number): number {
  return Math.floor(atMs / stepMs) * stepMs;
}

/** The end of the newest second that is shown. */
export function settledUntilMs(nowMs: number): number {
  return floorTo(nowMs - SETTLE_MS, SECOND_MS);
}

/** The start of the oldest second that any range can ask for. */
export function oldestSecondMs(nowMs: number): number {
  return settledUntilMs(nowMs) - SECONDS_KEPT_MS;
}
