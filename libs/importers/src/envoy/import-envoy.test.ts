import { expect, test } from 'vitest';
import { formatFinding, ImportError, importEnvoy } from '..';

const read = (text: string) => importEnvoy([{ name: 'limits.yaml', text }]);
const withDescriptors = (...descriptors: string[]) =>
  read(`domain: shop\ndescriptors:\n${descriptors.map((line) => `  - ${line}\n`).join('')}`);
const LIMIT = 'rate_limit: { unit: minute, requests_per_unit: 5 }';

const SHOP = `# Limits of the shop.
domain: shop
descriptors:
  - key: plan
    value: 007
    descriptors:
      - key: user
        shadow_mode: yes
        rate_limit:
          unit: month
          requests_per_unit: 100
  - key: plan
    rate_limit: { name: any plan, unit: second, requests_per_unit: 0 }
`;

test('a limit becomes a fleet-wide fixed window', () => {
  const common = { kind: 'rate', algorithm: 'fixed-window', scope: 'cluster' };
  expect(read(SHOP)).toEqual({
    untranslated: [],
    policy: {
      version: 1,
      service: 'shop',
      rules: [
        {
          ...common,
          name: 'plan_007.user',
          match: { resource: 'plan,user', 'entry.plan': '007' },
          mode: 'shadow',
          limit: 100,
          per: '30d',
          by: ['entry.user'],
        },
        {
          ...common,
          name: 'any-plan',
          match: { resource: 'plan' },
          except: [{ 'entry.plan': '007' }],
          limit: 0,
          per: '1s',
          by: ['entry.plan'],
        },
      ],
    },
  });
});

test('a BOM, CRLF, blank lines and units in other letter case change nothing', () => {
  const saved = `\uFEFF${SHOP.replace('month', 'MONTH').replace('second', 'Second')}`;
  expect(read(saved.replaceAll('\n', '\r\n\r\n'))).toEqual(read(SHOP));
});

test('keys that repeat or hold any character get attributes of their own, and rules unique names', () => {
  const { policy } = withDescriptors(
    `{ key: a/b, descriptors: [{ key: a/b, ${LIMIT} }] }`,
    `{ key: a b, descriptors: [{ key: a b, ${LIMIT} }] }`,
    `{ key: sla.x, ${LIMIT} }`,
  );
  expect(policy.rules).toMatchObject([
    { name: 'a-b.a-b', by: ['entry.a[x2f]b', 'entry.a[x2f]b[2]'] },
    { name: 'a-b.a-b-2', match: { resource: 'a[x20]b,a[x20]b' } },
    { name: 'sla-x' },
  ]);
});

test('what cannot be translated is named with its line', () => {
  const { policy, untranslated } = read(`domain: my shop
descriptors:
  - key: a
    detailed_metric: true
    value_to_metric: true
    metadata: { team: checkout }
    rate_limit: { unit: day, replaces: [{ name: gone }] }
  - { key: ${'k'.repeat(100)}, ${LIMIT} }
`);
  expect(policy).toMatchObject({ service: 'my-shop', rules: [{ name: 'a' }] });
  expect(untranslated.map(({ line, path }) => `${line} ${path.slice(2).join('.')}`)).toEqual([
    '1 ',
    '4 detailed_metric',
    '5 value_to_metric',
    '6 metadata',
    '7 rate_limit.requests_per_unit',
    '7 rate_limit.replaces.0',
    '8 rate_limit',
  ]);
  expect(formatFinding(untranslated[0])).toMatch(/^limits.yaml: line 1: domain: .*"my-shop"/);
});

test.each([
  [['{ key: a, ratelimit: {} }'], /line 3: .*did you mean "rate_limit"/],
  [['{ key: a, descriptors: [{ key: b, vaule: c }] }'], /did you mean "value"/],
  [['{ key: a, rate_limit: { unit: day, requests: 1 } }'], /nearest known|did you mean/],
  [['{ key: "" }'], /key: must not be empty/],
  [['{ value: b }'], /key: is required/],
  [['{ key: a, value: b }', '{ key: a, value: b }'], /line 4: .*"a" is given twice/],
  [['{ key: a }', '{ key: a, value: "" }'], /given twice without a value/],
  [['{ key: a, rate_limit: { unit: fortnight } }'], /unit: must be one of second/],
  [['{ key: a, rate_limit: { requests_per_unit: 1 } }'], /unit: /],
  [['{ key: a, rate_limit: { unit: day, requests_per_unit: -1 } }'], /requests_per_unit: /],
  [['{ key: a, rate_limit: { unit: day, unlimited: true } }'], /cannot be given with "unlimited"/],
  [['{ key: a, rate_limit: { unit: day, replaces: [{ name: "" }] } }'], /must not be empty/],
  [['{ key: a, rate_limit: { unit: day, name: x, replaces: [{ name: x }] } }'], /itself/],
  [['{ key: a, value: b, share_threshold: true }'], /needs a value with "\*"/],
])('%j is refused', (descriptors, message) => {
  expect(() => withDescriptors(...descriptors)).toThrow(ImportError);
  expect(() => withDescriptors(...descriptors)).toThrow(message);
});

test('a domain is required, and is given once', () => {
  const file = (name, domain) => ({ name, text: `domain: ${domain}` });
  expect(() => read('domain: ""')).toThrow('limits.yaml: line 1: domain: must not be empty');
  expect(() => importEnvoy([file('a', 'x'), file('b', 'x')])).toThrow(/^b: .*also the domain of a/);
  expect(() => importEnvoy([file('a', 'x'), file('b', 'y')])).toThrow(/each file by itself/);
});

test('a configuration past the limits of a policy is refused', () => {
  const many = (count, each) => Array.from({ length: count }, (_, index) => each(index));
  const config = (descriptors) => read(JSON.stringify({ domain: 'shop', descriptors }));
  const limits = (count) =>
    many(count, (index) => ({ key: 'b', value: `${index}`, rate_limit: { unit: 'day' } }));
  expect(() => config(limits(1_001))).toThrow('past the limit of 1000 rules');
  const spared = many(1_000, (index) => ({ key: 'a', value: `${index}`.padStart(100, 'x') }));
  expect(() => config([...spared, { key: 'a', descriptors: limits(100) }])).toThrow('2 MB');
});
