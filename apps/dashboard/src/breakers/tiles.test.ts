import { expect, test } from 'vitest';
import { breakerTiles } from './tiles';

const reported = (resource: string, counts = {}) => ({
  rule: 'calls',
  resource,
  closed: 2,
  open: 0,
  halfOpen: 0,
  instances: [],
  ...counts,
});
const hold = (id: string, rule: string, resource?: string) => ({
  id,
  kind: 'hold',
  owner: 'admin',
  reason: 'test',
  sinceMs: 0,
  patch: { hold: { rule, resource, state: 'open' as const } },
});

test('one open instance makes the tile open, and puts it first', () => {
  const breakers = [reported('a'), reported('b', { halfOpen: 1 }), reported('c', { open: 1 })];
  expect(breakerTiles(breakers, [], []).map(({ resource, state }) => [resource, state])).toEqual([
    ['c', 'open'],
    ['b', 'half-open'],
    ['a', 'closed'],
  ]);
});

test('a rule that no call has met gets a tile, unless it is off', () => {
  const rules = [
    { name: 'calls', kind: 'breaker' },
    { name: 'idle', kind: 'breaker' },
    { name: 'unused', kind: 'breaker', mode: 'off' },
  ] as const;
  expect(breakerTiles([reported('a')], rules, []).map(({ rule }) => rule)).toEqual([
    'calls',
    'idle',
  ]);
});

test('every hold is on a tile, even when covered by another or its rule is gone', () => {
  const live = [hold('wide', 'calls'), hold('narrow', 'calls', 'a'), hold('orphan', 'gone', 'x')];
  const tiles = breakerTiles([reported('a')], [], live);
  expect(tiles.map(({ resource, hold }) => [resource, hold?.id])).toEqual([
    ['a', 'narrow'],
    [undefined, 'wide'],
    ['x', 'orphan'],
  ]);
});
