// A local time is kept as the instant at which a clock in UTC shows it, so its days all last 24 hours.

export const DAY_MS = 86_400_000;
const KEPT_ZONES = 600;

/** Made on first use, because the first one loads the time zone data. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatFor(timeZone: string): Intl.DateTimeFormat {
  const key = timeZone.toLowerCase();
  let format = formats.get(key);
  if (!format) {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    if (formats.size < KEPT_ZONES) formats.set(key, format);
  }
  return format;
}

/** A bare offset is no zone: it would not follow daylight saving. */
export function isTimeZone(name: string): boolean {
  try {
    return /^[a-z]/i.test(name) && Boolean(formatFor(name));
  } catch {
    return false;
  }
}

function offsetMs(timeZone: string, atMs: number): number {
  const [, sign, hours = 0, minutes = 0] =
    /GMT(?:([+-])(\d\d):(\d\d))?/.exec(formatFor(timeZone).format(atMs)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

export function localTimeAt(timeZone: string, atMs: number): number {
  return atMs + offsetMs(timeZone, atMs);
}

/**
 * When the zone's clocks first reach `localMs`. A time that they show twice means the first, and one
 * that they skip means the moment of the jump, so a later local time is never an earlier instant.
 */
export function instantOf(timeZone: string, localMs: number): number {
  const candidates = [-DAY_MS, DAY_MS].map((ms) => localMs - offsetMs(timeZone, localMs + ms));
  let [earlyMs, lateMs] = [Math.min(...candidates), Math.max(...candidates)];
  if (earlyMs === lateMs || localTimeAt(timeZone, earlyMs) === localMs) return earlyMs;
  while (lateMs - earlyMs > 60_000) {
    const middleMs = earlyMs + Math.floor((lateMs - earlyMs) / 120_000) * 60_000;
    if (localTimeAt(timeZone, middleMs) >= localMs) lateMs = middleMs;
    else earlyMs = middleMs;
  }
  return lateMs;
}
