import { expect, onTestFinished, test, vi } from 'vitest';
import { Burst } from './burst';
import { Gathering } from './gathering';

test('reports that come mixed are batched by service, and none is lost', () => {
  const gathering = new Gathering();
  const report = { resources: Array(9), rules: [] };
  const arrivals = Array.from({ length: 20_000 }, (_, n) => ({
    service: n % 5 === 0 ? 'large' : `small-${n % 500}`,
    report,
  }));
  const early = arrivals.slice(0, 5_000).flatMap((arrival) => gathering.add(arrival));
  expect(new Set(early.flat().map(({ service }) => service))).toEqual(new Set(['large']));
  const rest = gathering.take();
  const parts = rest.flatMap((batch) => [...new Set(batch.map(({ service }) => service))]);
  expect(rest.length).toBeGreaterThan(1);
  expect(parts).toHaveLength(401);
  expect(new Set([...early, ...rest].flat()).size).toBe(5_000);

  // Nothing takes them, and still few wait.
  for (const arrival of arrivals) gathering.add(arrival);
  expect(gathering.take().flat().length).toBeLessThanOrEqual(10_000);
});

test('only a large burst holds readers at the second before, and only while it lasts', () => {
  vi.useFakeTimers({ now: 5_400 });
  onTestFinished(() => void vi.useRealTimers());
  const burst = new Burst();
  for (let n = 0; n < 999; n++) burst.goesOn();
  expect(burst.heldAtMs).toBeUndefined();
  burst.goesOn();
  expect(burst.heldAtMs).toBe(5_299);
  vi.setSystemTime(5_900);
  expect(burst.heldAtMs).toBeUndefined();
  vi.setSystemTime(5_400);
  vi.advanceTimersByTime(100);
  expect(burst.heldAtMs).toBeUndefined();
});
