import { expect, it } from 'vitest';
import { diffPolicies } from './diff';
import { validatePolicy } from './validate';

const base = {
  rules: [{ name: 'orders', kind: 'rate', limit: 10, per: '1s' }],
  features: { quality: 'high' },
};
const strict = { name: 'strict', share: '5%', rules: { orders: { limit: 5 } } };
const light = { name: 'light', share: '0%', features: { quality: 'low' } };

it.each([
  [
    [{ ...strict, rules: { gone: {} } }],
    'experiments[0].rules.gone: there is no rule named "gone"',
  ],
  [[strict, { ...strict, name: 'other' }], 'experiments[1].rules.orders: the experiment "strict"'],
  [[light, { ...light, name: 'other' }], 'experiments[1].features.quality: the experiment "light"'],
  [[strict, { ...light, name: 'strict' }], 'another experiment is named "strict"'],
  [[{ ...light, features: { colour: 'red' } }], 'give "colour" its normal value'],
  [[{ ...strict, rules: { orders: { per: '2s' } } }], 'experiments[0].rules.orders.per'],
  [[{ ...strict, rules: { orders: { probes: 2 } } }], 'a rate rule has no "probes"'],
  [[{ ...strict, share: 5 }], 'a bare number is ambiguous'],
  [[{ ...strict, share: '101%' }], 'at most 100%'],
  [[{ ...strict, version: 1.1 }], 'put it in quotes'],
  [[{ ...strict, force: { treatment: {} } }], 'experiments[0].force.treatment'],
  [Array.from({ length: 51 }, (_, n) => ({ name: `e${n}`, share: '1%' })), 'the limit of 50'],
])('refuses a fault in experiments (%#)', (experiments, message) => {
  expect(() => validatePolicy({ ...base, experiments })).toThrow(message);
});

it('shows changes to experiments and to trust in a diff', () => {
  const before = validatePolicy({ ...base, experiments: [strict, light] });
  const after = validatePolicy({
    ...base,
    experiments: [{ ...strict, share: '25%' }],
    baggage: { trust: { ip: '10.0.0.0/8' } },
  });
  expect(diffPolicies(before, after)).toMatchObject([
    { name: 'strict', fields: [{ field: 'share', before: '5%', after: '25%' }], resets: [] },
    { section: 'experiments', name: 'light', change: 'removed' },
    { section: 'baggage', change: 'added' },
  ]);
});
