import { expect, test } from 'vitest';
import { formatCount, formatMs, formatShare } from './figures';

test('a missing figure is never written as zero, nor is a small one', () => {
  expect([null, 0, 0.004, 12.34, 999.6, 1_234_567].map(formatCount)).toEqual([
    '–',
    '0',
    '0.004',
    '12.3',
    '1k',
    '1.23M',
  ]);
  expect([null, 0.25, 999.7, 2_500].map(formatMs)).toEqual(['–', '0.25 ms', '1 s', '2.5 s']);
  expect([NaN, 0.0001, 1].map(formatShare)).toEqual(['–', '0.01%', '100%']);
});
