const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const tenths = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const small = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

export const NO_FIGURE = '–';

/** A count or a rate in few characters. Only zero is written as 0. */
export function formatCount(count: number | null | undefined): string {
  if (count == null) return NO_FIGURE;
  if (count < 1) return small.format(count);
  return (count < 100 ? tenths : compact).format(count).replace('K', 'k');
}

export function formatMs(ms: number | null | undefined): string {
  if (ms == null) return NO_FIGURE;
  return ms < 999.5 ? `${formatCount(ms)} ms` : `${formatCount(ms / 1_000)} s`;
}

export function formatShare(share: number | null | undefined): string {
  return share == null || Number.isNaN(share) ? NO_FIGURE : `${formatCount(share * 100)}%`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
