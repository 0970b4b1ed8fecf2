const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
] as const;

/** A length of time, roughly: `45 s`, `3 min`, `2 d`. */
export function formatSpan(ms: number): string {
  const [unit, sizeMs] = UNITS.find(([, sizeMs]) => ms >= 1.5 * sizeMs) ?? ['s', 1_000];
  return `${Math.max(0, Math.round(ms / sizeMs))} ${unit}`;
}

const dateTime = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'long',
  hourCycle: 'h23',
});

export function formatDateTime(atMs: number): string {
  return dateTime.format(atMs);
}
