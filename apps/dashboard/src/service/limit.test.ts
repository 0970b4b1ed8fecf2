import type { RateRule } from '@spillway/contracts';
import { expect, test } from 'vitest';
import { tightestLimit } from './limit';

const rule = (fields: Partial<RateRule>): RateRule => ({
  name: 'limit',
  kind: 'rate',
  limit: 600,
  per: '1m',
  scope: 'cluster',
  ...fields,
});
const drawn = (fields: Partial<RateRule>, resource?: string) =>
  tightestLimit([rule(fields)], resource, 3)?.perS;

test('a limit for each instance is drawn for the whole fleet', () => {
  expect(drawn({})).toBe(10);
  expect(drawn({ scope: 'instance' })).toBe(30);
  expect(drawn({ limit: 0 })).toBe(0);
});

test.each([{ resource: 'GET /api/orders' }, { method: ['POST', 'GET'], path: '/api/*' }, {}])(
  'the match %j bounds the resource',
  (match) => expect(drawn({ match }, 'GET /api/orders')).toBe(10),
);

test.each<Partial<RateRule>>([
  { by: ['user'] },
  { mode: 'shadow' },
  { mode: 'off' },
  { except: { tier: 'vip' } },
  { match: { tier: '*' } },
  { match: { constructor: '*' } },
  { match: { resource: 'GET /api/orders', tier: 'free' } },
  { match: { resource: 'POST /api/orders' } },
])('%j does not bound the resource', (fields) => {
  expect(drawn(fields, 'GET /api/orders')).toBeUndefined();
});

test('the total is not drawn against the limit of one resource', () => {
  expect(drawn({ match: { resource: 'GET /api/orders' } })).toBeUndefined();
});

test('the tightest of several limits is drawn', () => {
  const rules = [rule({ name: 'wide', limit: 20, per: '1s' }), rule({ name: 'tight' })];
  expect(tightestLimit(rules, undefined, 1)?.rule.name).toBe('tight');
});
