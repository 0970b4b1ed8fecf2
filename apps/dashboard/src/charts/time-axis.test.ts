import { expect, test } from 'vitest';
import { timeTicks, withGaps } from './time-axis';

test('a step without a point breaks the line, and a zero does not', () => {
  const points = [
    { atMs: 0, admitted: 5 },
    { atMs: 1_000, admitted: 0 },
    { atMs: 9_000, admitted: 7 },
  ];
  expect(withGaps(points, 1_000)).toEqual([points[0], points[1], { atMs: 2_000 }, points[2]]);
});

test.each([1, 5, 15, 60, 1_440, 10_080, 43_200])('%i minutes get a few ticks', (minutes) => {
  const toMs = 1_800_000_123_000;
  const fromMs = toMs - minutes * 60_000;
  const ticks = timeTicks({ fromMs, toMs, stepMs: 1_000 });
  expect(ticks.length).toBeGreaterThanOrEqual(4);
  expect(ticks.length).toBeLessThanOrEqual(8);
  expect(ticks.filter((atMs) => atMs < fromMs || atMs > toMs || atMs % 15_000)).toEqual([]);
});
