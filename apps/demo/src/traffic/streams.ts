import { randomInt } from 'node:crypto';

/** One kind of request, arriving at random around a rate that rises and falls. */
export interface Stream {
  method: 'GET' | 'POST';
  path(): string;
  meanPerS: number;
  /** How far the rate moves from its mean, as a share of it, and how long one wave takes. */
  swing: number;
  waveS: number;
  /** The one caller. Otherwise each request comes from some customer. */
  user?: string;
}

const product = (): string => `/products/${randomInt(1, 7)}`;
const search = (): string => `/search?q=${['tea', 'mug', 'scale'][randomInt(3)]}`;
const report = (): string => `/reports/${randomInt(1000)}`;

export const STREAMS: readonly Stream[] = [
  { method: 'GET', path: () => '/products', meanPerS: 30, swing: 0.2, waveS: 70 },
  { method: 'GET', path: product, meanPerS: 14, swing: 0.4, waveS: 110 },
  { method: 'GET', path: product, meanPerS: 3, swing: 0.6, waveS: 90, user: 'scraper' },
  { method: 'GET', path: search, meanPerS: 11, swing: 0.7, waveS: 40 },
  { method: 'POST', path: () => '/cart', meanPerS: 6, swing: 0.3, waveS: 55 },
  { method: 'POST', path: () => '/checkout', meanPerS: 12, swing: 0.1, waveS: 80 },
  { method: 'GET', path: report, meanPerS: 3, swing: 0.9, waveS: 30 },
  { method: 'GET', path: () => '/admin/users', meanPerS: 0.2, swing: 0, waveS: 1, user: 'scraper' },
];
