import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bucketOf, mergeHistograms, quantileMs } from './histogram';

it('gives quantiles of merged histograms within 1% of the exact value', () => {
  const values = fc.array(
    fc.double({ min: -2.5, max: 6, noNaN: true }).map((power) => 10 ** power),
    {
      minLength: 1,
      maxLength: 300,
      size: 'max',
    },
  );
  const property = fc.property(values, fc.constantFrom(50, 99), (values, percent) => {
    const merged = mergeHistograms(values.map((ms) => [bucketOf(ms), 1]));
    const exact = values.toSorted((a, b) => a - b)[Math.ceil((percent * values.length) / 100) - 1];
    expect(Math.abs(quantileMs(merged, percent / 100)! / exact - 1)).toBeLessThan(0.01);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

it('has no quantile when nothing was recorded', () => {
  expect(quantileMs([], 0.99)).toBeNull();
});
