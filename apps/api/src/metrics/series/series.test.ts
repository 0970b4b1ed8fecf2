import { HISTOGRAM_BUCKETS } from '@spillway/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { histogramOf, holdClock } from '../../../test/reports';
import { emptyCell, FIGURES, spanCells, sumCells, type Cell } from './cell';
import { fromText, toText } from './cell-text';
import { Seconds } from './seconds';

const cell = (figures: Partial<Cell>) => ({ ...emptyCell(), ...figures });

test('any cell comes back from its text, which Postgres can store', () => {
  const count = fc.oneof(fc.nat(40), fc.maxSafeNat());
  const anyCell = fc.record({
    ...Object.fromEntries(FIGURES.map((figure) => [figure, fc.oneof(count, fc.constant(0.25))])),
    blamed: fc.array(fc.tuple(fc.oneof(fc.string(), fc.constant('\0\n\ud800')), count)),
    latency: fc
      .uniqueArray(fc.tuple(fc.nat(HISTOGRAM_BUCKETS - 1), count), { selector: ([at]) => at })
      .map((pairs) => pairs.sort((a, b) => a[0] - b[0]).flat()),
  });
  fc.assert(
    fc.property(anyCell, (original) => {
      const text = toText(original as Cell);
      expect(fromText(text)).toEqual(original);
      expect(text).toMatch(/^[^\0\p{Surrogate}]*$/u);
    }),
    { seed: 1 },
  );
});

test('a histogram takes about two bytes a bucket', () => {
  const latency = histogramOf(Array.from({ length: 200 }, (_, i) => 1.03 ** i));
  expect(toText(cell({ latency })).length).toBeLessThan(2 * 200 + 10);
});

test('gauges add up over instances and peak over time', () => {
  const cells = [cell({ passed: 1, held: 4 }), cell({ passed: 2, held: 3 })];
  expect(sumCells(cells)).toMatchObject({ passed: 3, held: 7 });
  expect(spanCells(cells)).toMatchObject({ passed: 3, held: 4 });
});

function batch(service: string, secondMs: number, names: number) {
  const text = toText(cell({ admitted: 1 }));
  const cells = Array.from({ length: names }, (_, i): [string, string] => [`inbound:${i}`, text]);
  return { slices: [{ service, secondMs, cells }], sequences: [] };
}

test('past the budget, the largest service loses its oldest seconds and others lose nothing', () => {
  const clock = holdClock();
  const seconds = new Seconds(100_000);
  for (let before = 59; before >= 0; before--) {
    seconds.add(batch('quiet', clock.second(before), 1));
    seconds.add(batch('noisy', clock.second(before), 200));
  }
  expect(seconds.bytes).toBeLessThanOrEqual(100_000);
  expect(seconds.read('quiet').at(clock.second(59))).toBeDefined();
  expect(seconds.read('noisy').at(clock.second(0))?.size).toBe(200);

  // A late part of a dropped second would pass for the whole of it.
  seconds.add(batch('noisy', clock.second(59), 1));
  expect(seconds.read('noisy').at(clock.second(59))).toBeUndefined();
});

test('among many services, a large one keeps as many recent seconds as the rest', () => {
  const clock = holdClock();
  const seconds = new Seconds(500_000);
  for (let before = 59; before >= 0; before--) {
    for (let n = 0; n < 50; n++) seconds.add(batch(`small-${n}`, clock.second(before), 1));
    seconds.add(batch('large', clock.second(before), 40));
  }
  expect(seconds.bytes).toBeLessThanOrEqual(500_000);
  expect(seconds.read('small-0').length).toBeLessThan(60);
  expect(seconds.read('large').length).toBeGreaterThanOrEqual(seconds.read('small-0').length - 1);
});

test('memory and names come back after 15 idle minutes', () => {
  const clock = holdClock();
  const seconds = new Seconds();
  seconds.add(batch('orders', clock.second(), 50));
  clock.advance(899_000);
  seconds.expire();
  expect(seconds.read('orders').names('inbound')).toHaveLength(50);
  clock.advance(1_000);
  seconds.expire();
  expect(seconds.bytes).toBe(0);
  expect(seconds.read('orders').names('inbound')).toEqual([]);
});
