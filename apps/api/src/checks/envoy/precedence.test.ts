import { descriptorNames } from '@spillway/contracts';
import { selectorOf } from '@spillway/engine';
import { importEnvoy } from '@spillway/importers';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const key = fc.constantFrom('k', 'k/');
const levelOf = (depth) =>
  fc.uniqueArray(
    fc.record({
      key,
      value: fc.constantFrom('', 'a', 'ab', 'b', 'a*', '*b', 'a*b', '*'),
      limited: fc.boolean(),
      descriptors: depth > 1 ? levelOf(depth - 1) : fc.constant([]),
    }),
    { maxLength: 5, selector: (node) => `${node.key} ${node.value}` },
  );
const entries = fc.array(fc.tuple(key, fc.constantFrom('', 'a', 'ab', 'acb', 'b', 'c')), {
  minLength: 1,
  maxLength: 3,
});

/** Gives every limit a number of its own. */
function numbered(level, next = { limit: 1 }) {
  return level.map(({ limited, descriptors, ...node }) => ({
    ...node,
    ...(limited && { rate_limit: { unit: 'day', requests_per_unit: next.limit++ } }),
    descriptors: numbered(descriptors, next),
  }));
}

/** The exact value, then the first pattern, then the bare key, with no way back up. */
function walk(level, [[name, value], ...rest]) {
  const same = level.filter((node) => node.key === name);
  const fits = (pattern) => new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value);
  const node =
    same.find((node) => node.value && node.value === value) ??
    same.find((node) => node.value.includes('*') && fits(node.value)) ??
    same.find((node) => !node.value);
  return node && rest.length > 0
    ? walk(node.descriptors, rest)
    : node?.rate_limit?.requests_per_unit;
}

test('the imported rules select the one limit that a walk down the configuration finds', () => {
  let limited = 0;
  const property = fc.property(
    levelOf(3),
    fc.array(entries, { minLength: 30 }),
    (level, requests) => {
      const descriptors = numbered(level);
      const text = JSON.stringify({ domain: 'shop', descriptors });
      const { rules } = importEnvoy([{ name: 'shop.json', text }]).policy;
      const selectors = rules.map(selectorOf);
      for (const request of requests) {
        const { resource, attributes } = descriptorNames(request.map(([name]) => name));
        const given = Object.fromEntries(attributes.map((name, at) => [name, request[at][1]]));
        const met = rules.filter((_, at) => selectors[at]({ resource, ...given }));
        const expected = walk(descriptors, request);
        expect(met.map(({ limit }) => limit)).toEqual(expected ? [expected] : []);
        limited += met.length;
      }
    },
  );
  fc.assert(property, { seed: 6, numRuns: 60 });
  expect(limited).toBeGreaterThan(100);
});
