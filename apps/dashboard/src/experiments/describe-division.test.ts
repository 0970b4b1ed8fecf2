import { expect, test } from 'vitest';
import { describeDivision } from './describe-division';

const total = { name: 'all', kind: 'rate', limit: 240, per: '1s' };

test.each([
  [total, { limit: 900 }, 'the control has 144 and the treatment 360, within 504 for all requests'],
  [total, { mode: 'shadow' }, 'the control has 144 and the treatment no limit'],
  [{ ...total, by: ['user'] }, { limit: 900 }, undefined],
])('%j under %j', (rule, patch, words) => {
  expect(describeDivision(rule, { name: 'x', share: '40%', rules: { all: patch } })).toBe(words);
});
