import { expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { publicKeyFor } from './lookup';

/** Whether two requests meet one counter. */
function shareCounter(rule, first, second, options = {}) {
  const { check } = rig([{ limit: 1, per: '1h', ...rule }], options);
  check(first);
  return !check(second).allowed;
}

it.each([
  ['192.0.2.4:5001', '192.0.2.4:5002', true],
  ['::ffff:192.0.2.4', '192.0.2.4', true],
  ['::ffff:c000:204', '192.0.2.4', true],
  ['::ffff:192.0.2.4', '::ffff:192.0.2.5', false],
  ['2001:db8:0:ff::1', '2001:DB8:0:1:2::9', true],
  ['2001:db8:0:ff::1', '2001:db8:0:100::1', false],
  ['fe80::1%eth0', '[fe80::1]:80', true],
])('%s and %s are one client: %s', (a, b, expected) => {
  expect(shareCounter({ by: ['ip'] }, { ip: a }, { ip: b })).toBe(expected);
  expect(shareCounter({ by: ['user'] }, { ip: a }, { ip: b })).toBe(expected);
});

it('takes the IPv6 prefix length as a setting', () => {
  const [a, b] = [{ ip: '2001:db8:0:1::1' }, { ip: '2001:db8:0:2::1' }];
  expect(shareCounter({ by: ['ip'] }, a, b, { ipv6Prefix: 64 })).toBe(false);
});

const long = 'x'.repeat(2 ** 20);

it.each([
  [['a', 'b'], { a: 'x:y', b: 'z' }, { a: 'x', b: 'y:z' }],
  [['a', 'b'], { a: 'x|y', b: 'z' }, { a: 'x', b: 'y|z' }],
  [['a', 'b'], { a: 'x\\', b: '|z' }, { a: 'x\\|\\', b: 'z' }],
  [['a'], { a: '__proto__' }, { a: 'constructor' }],
  [['a'], { a: `${long}1` }, { a: `${long}2` }],
  [['a'], { a: '~ip:192.0.2.4' }, { ip: '192.0.2.4' }],
  [['a'], { a: '192.0.2.4' }, { ip: '192.0.2.4' }],
  [['a'], { a: '~missing' }, {}],
])('keeps different keys apart (%#)', (by, first, second) => {
  expect(shareCounter({ by }, first, second)).toBe(false);
  expect(shareCounter({ by }, first, first)).toBe(true);
});

it('reads a number as its text', () => {
  expect(shareCounter({ by: ['user'] }, { user: 7 }, { user: '7' })).toBe(true);
});

it.each([
  ['ip', 2],
  ['shared', 1],
  ['skip', 3],
  ['refuse', 0],
])('onMissing: %s', (onMissing, expected) => {
  const { passes } = rig([{ limit: 1, per: '1h', by: ['user'], onMissing }]);
  expect(passes(2, { ip: '192.0.2.1' }) + passes(1, { ip: '192.0.2.2' })).toBe(expected);
});

it('lets the first matching override change the limit, never the counter', () => {
  const overrides = [
    { match: { tier: 'v*' }, limit: 5 },
    { match: { user: 'a' }, limit: 3 },
    { match: { tier: 'vip' }, limit: 100 },
  ];
  const { passes } = rig([{ limit: 1, per: '1h', by: ['user'], overrides }]);
  expect(passes(9, { user: 'b' })).toBe(1);
  expect(passes(9, { user: 'a' })).toBe(3);
  expect(passes(9, { user: 'a', tier: 'vip' })).toBe(2);
});

it('reports the keys refused most, bounded in size, and credentials only as keyed hashes', () => {
  const secret = { name: 's', kind: 'rate', limit: 1, per: '1h', by: ['header.Authorization'] };
  const { engine, passes } = rig([
    { limit: 1, per: '1h', by: ['user'], match: { resource: 'api' } },
    { ...secret, match: { resource: 'secret' } },
  ]);
  const credential = { 'header.authorization': 'Bearer abc' };
  passes(4, { user: 'a' });
  passes(9, { user: long });
  passes(3, credential, 'secret');
  const [users, secrets] = engine.drain().rules;
  expect(users.topKeys).toEqual([
    [expect.stringMatching(/^~long:.{22}$/), 8],
    ['a', 3],
  ]);
  expect(secrets.topKeys).toEqual([[publicKeyFor(secret, credential, 'secret'), 2]]);
  expect(secrets.topKeys[0][0]).not.toContain('abc');
  expect(secrets.topKeys[0][0]).not.toBe(publicKeyFor(secret, credential, 'another'));
});

it('finds the heavy key in a flood of others', () => {
  const { engine, check } = rig([{ limit: 0, per: '1h', by: ['user'] }]);
  for (let n = 0; n < 100_000; n++) check({ user: n % 4 === 0 ? 'heavy' : `u${n}` });
  const [key, refused] = engine.drain().rules[0].topKeys[0];
  expect(key).toBe('heavy');
  expect(Math.abs(refused / 25_000 - 1)).toBeLessThan(0.15);
});
