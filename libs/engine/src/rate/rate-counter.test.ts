import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { ALGORITHMS } from '@spillway/contracts';
import { expect, it } from 'vitest';
import { rig } from '../../test/rig';

setFlagsFromString('--expose-gc');
const gc = runInNewContext('gc');

function usedMb() {
  gc();
  gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

const perUser = { limit: 3, per: '1h', by: ['user'] };

it('returns the memory of a million one-time keys when they go idle', () => {
  const { clock, engine, check } = rig([{ limit: 3, per: '1s', by: ['user'] }]);
  const before = usedMb();
  for (let user = 0; user < 1_000_000; user++) check({ user: `u${user}` });
  expect(engine.drain().rules[0]).toMatchObject({ keys: 1_000_000, evicted: 0 });
  expect(usedMb() - before).toBeGreaterThan(40);
  clock.advance(10_000);
  expect(engine.drain().rules).toEqual([]);
  expect(usedMb() - before).toBeLessThan(4);
});

it.each(ALGORITHMS)('%s keeps live keys whole when it packs its slots', (algorithm) => {
  const { clock, check, passes } = rig([{ algorithm, limit: 1, per: '10s', by: ['user'] }]);
  for (let user = 0; user < 5_000; user++) check({ user: `u${user}` });
  clock.advance(9_999);
  clock.stepWall(1);
  check({ user: 'live' });
  clock.advance(5_002);
  expect([passes(2, { user: 'live' }), passes(2, { user: 'u7' })]).toEqual([0, 1]);
});

it('does not keep the long text that a key was cut from', () => {
  const { check } = rig([perUser]);
  const before = usedMb();
  for (let user = 0; user < 2_000; user++) {
    check({ user: `${user}-${'x'.repeat(20_000)}`.slice(0, 30) });
  }
  expect(usedMb() - before).toBeLessThan(4);
  expect(check().allowed).toBe(true);
});

it('evicts those that spent least, never a key being refused, and reports it', () => {
  const { engine, check, passes } = rig([perUser], { maxKeys: 100 });
  passes(5, { user: 'refused' });
  passes(2, { user: 'busy' });
  for (let user = 0; user < 1_000; user++) expect(check({ user: `u${user}` }).allowed).toBe(true);
  expect([passes(5, { user: 'refused' }), passes(5, { user: 'busy' })]).toEqual([0, 1]);
  const [report] = engine.drain().rules;
  expect(report.keys).toBeLessThanOrEqual(100);
  expect(report.keys + report.evicted).toBe(1_002);
});

it('makes new keys share a counter only when every key is being refused', () => {
  const { passes } = rig([perUser], { maxKeys: 10 });
  for (let user = 0; user < 10; user++) passes(4, { user: `u${user}` });
  expect([passes(2, { user: 'a' }), passes(2, { user: 'b' }), passes(1, { user: 'u0' })]).toEqual([
    2, 1, 0,
  ]);
});

it('takes room from the largest rule', () => {
  const rules = ['small', 'large'].map((resource) => ({ ...perUser, match: { resource } }));
  const { passes } = rig(rules, { maxKeys: 50 });
  passes(1, { user: 'a' }, 'small');
  for (let user = 0; user < 500; user++) passes(2, { user: `u${user}` }, 'large');
  expect(passes(5, { user: 'a' }, 'small')).toBe(2);
});
