import { expect, it } from 'vitest';
import { readRules } from './read-rules';

const rule = (name, limit, more?) => ({ name, kind: 'rate', limit, per: '1s', ...more });

it('reads an edit in place by the same standards, and keeps the other rules as they are', () => {
  const kept = rule('a', 1);
  const before = [kept, rule('b', 1)];
  const { policy } = readRules({ rules: before }, undefined);
  const edit = (changed) => readRules({ rules: [kept, changed] }, policy, before);

  const { rules } = edit(rule('b', 2)).policy;
  expect(rules[0]).toBe(policy.rules[0]);
  expect([rules[1].limit, policy.rules[1].limit]).toEqual([2, 1]);
  expect(() => edit(rule('a', 2))).toThrow('another rule is named "a"');
  expect(() => edit(rule('b', -1))).toThrow('rules[1].limit');
  expect(edit(rule('b', 2, { newer: true }))).toMatchObject({ policy, skipped: [{ rule: 'b' }] });
});
