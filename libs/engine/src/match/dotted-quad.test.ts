import { isIPv4 } from 'node:net';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileRanges } from './address';

it('takes for IPv4 just what Node does', () => {
  const anyIPv4 = compileRanges(['0.0.0.0/0']);
  const part = fc.oneof(fc.nat(300).map(String), fc.constantFrom('', '0', '00', '01', '1a', '/'));
  const text = fc.array(part, { minLength: 3, maxLength: 5 }).map((parts) => parts.join('.'));
  fc.assert(
    fc.property(text, (each) => void expect(anyIPv4(each)).toBe(isIPv4(each))),
    { seed: 1, numRuns: 3_000 },
  );
});
