import { z } from 'zod';
import { LIMITS } from '../limits';

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000, ms: 1 } as const;
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/i;
const SHARE = /^(\d+(?:\.\d+)?) ?%$/;

/** The length of `250ms`, `5s`, `10m`, `1h` or `30d`; NaN for anything else. */
export function durationMs(text: string): number {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  return Number(amount) * UNIT_MS[unit?.toLowerCase() as keyof typeof UNIT_MS];
}

/** Writes a length of time in the largest unit that holds it whole. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).find(
    ([, size]) => ms >= size && ms % size === 0,
  ) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}

/** `50%` as 0.5; NaN for anything else. */
export function shareRatio(text: string): number {
  return Number(SHARE.exec(text)?.[1]) / 100;
}

function unitText(pattern: RegExp, expected: string): z.ZodString {
  const error = ({ input }: { input?: unknown }): string | undefined => {
    if (input === undefined) return undefined;
    const bare = typeof input === 'number' || (typeof input === 'string' && /^[\d.]+$/.test(input));
    return bare ? `a bare number is ambiguous; write ${expected}` : `must be ${expected}`;
  };
  return z
    .string({ error })
    .regex(pattern, { error, abort: true })
    .overwrite((text) => text.replace(' ', '').toLowerCase());
}

export function durationSchema(minMs = 1, maxMs: number = LIMITS.maxDurationMs): z.ZodString {
  return unitText(DURATION, 'a duration with its unit, such as 250ms, 5s, 10m, 1h or 30d').refine(
    (text) => durationMs(text) >= minMs && durationMs(text) <= maxMs,
    `must be from ${formatDuration(minMs)} to ${formatDuration(maxMs)}`,
  );
}

const percentage = unitText(SHARE, 'a percentage, such as 50%');

export const shareFromZeroSchema = percentage.refine(
  (text) => shareRatio(text) <= 1,
  'must be at most 100%',
);

export const shareSchema = percentage.refine(
  (text) => shareRatio(text) > 0 && shareRatio(text) <= 1,
  'must be above 0% and at most 100%',
);
