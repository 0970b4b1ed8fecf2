import { expect, test } from 'vitest';
import { arrange, WIDE } from './arrange';
import { fitsWhole, MAX_NEIGHBOURS, neighbourhood } from './select';
import { judge } from './state';

const rates = (p99Ms, more = {}) => ({
  ...{ admittedPerS: 10, refusedPerS: 0, errorsPerS: 0, p50Ms: 1, p99Ms, inFlight: 0 },
  ...more,
});
const node = (id, p99TargetMs = null) => {
  const kind = id.startsWith('@') ? 'dependency' : 'service';
  return { id, name: id, kind, rates: null, p99TargetMs };
};
const edge = (from, to, rates, breaker = null) => ({ from, to, resources: [to], rates, breaker });

test("a call is held to its callee's target, else its caller's, and a breaker comes first", () => {
  const { calls, places } = judge({
    atMs: 0,
    nodes: [node('a', 500), node('b', 100), node('c'), node('@db'), node('@mail')],
    edges: [
      edge('a', 'b', rates(200)),
      edge('a', '@db', rates(450)),
      edge('c', '@db', rates(450)),
      edge('a', '@mail', rates(9_000), 'open'),
      edge('b', '@mail', rates(1, { errorsPerS: 5 }), 'closed'),
      edge('c', '@mail', rates(null, { admittedPerS: 0 })),
      edge('c', 'a', null),
    ],
  });
  expect(calls.map(({ key, state }) => `${key}: ${state}`)).toEqual([
    'a @mail: open',
    'b @mail: failing',
    'a b: slow',
    'a @db: near',
    'c @db: healthy',
    'c @mail: quiet',
    'c a: unmeasured',
  ]);
  expect(['@db', '@mail', 'a'].map((id) => places.get(id).state)).toEqual([
    'near',
    'open',
    'unmeasured',
  ]);
});

test('of 500 callers the worst few are drawn, and they stay when another gets worse', () => {
  const ids = Array.from({ length: 500 }, (_, index) => `s${index}`);
  const callsWith = (broken) =>
    judge({
      atMs: 0,
      nodes: [...ids, '@db'].map((id) => node(id)),
      edges: ids.map((id) => edge(id, '@db', rates(5), id === broken ? 'open' : null)),
    }).calls;
  const drawn = (broken, before) =>
    new Set(neighbourhood(callsWith(broken), '@db', before).map(({ key }) => key));
  expect(fitsWhole(callsWith('s400'))).toBe(false);
  const first = drawn('s400', new Set());
  expect(first.size).toBe(MAX_NEIGHBOURS);
  expect(first).toContain('s400 @db');
  expect(drawn('s300', first)).toEqual(first);
});

test('arranges cycles, and services of any name', () => {
  const { places, lines } = arrange(
    [
      ['constructor', 'b'],
      ['b', 'constructor'],
      ['b', '@db'],
    ],
    WIDE,
  );
  expect(new Set(places.map(({ x, y }) => `${x} ${y}`)).size).toBe(3);
  expect(lines.map(({ path }) => path).join()).not.toMatch(/NaN|undefined/);
});
