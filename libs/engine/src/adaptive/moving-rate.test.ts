import { validatePolicy } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { Engine, KeyBudget, ManualClock, RateCounter, type Permit } from '../index';

const rule = { name: 'r0', kind: 'rate', limit: 300, per: '1s', algorithm: 'fixed-window' };
const adapt = { floor: 30, failureRate: '10%' };

/** Instances on one clock and one counter. */
function fleet(fields, size = 1) {
  const clock = new ManualClock();
  const counter = new RateCounter('fixed-window', 1_000, clock, new KeyBudget(100));
  const engines = Array.from({ length: size }, () => {
    const engine = new Engine({ clock, shared: { counter: () => counter } });
    engine.instances = size;
    engine.apply({ policy: validatePolicy({ rules: [{ ...rule, ...fields }] }) });
    return engine;
  });
  /** What each instance admits in each second, of 500 calls. `sick` instances fail them. */
  const run = (seconds, sick = []) =>
    Array.from({ length: seconds }, () => {
      const admitted = engines.map(() => 0);
      for (let step = 0; step < 500; step++, clock.advance(2)) {
        engines.forEach((engine, at) => {
          const permit = engine.enter('api', { user: 'ann' }) as Permit;
          permit.settle(sick.includes(at) ? 'failure' : 'success');
          admitted[at] += +permit.allowed;
        });
      }
      return admitted;
    });
  const limit = () => engines.reduce((sum, engine) => sum + engine.drain().rules[0].limit, 0);
  return { clock, run, limit };
}
const total = (admitted) => admitted.reduce((sum, count) => sum + count);

describe('a rate that moves with health', () => {
  it.each([
    ['one instance', {}, 1],
    ['a fleet', { scope: 'cluster' }, 3],
    ['a key across a fleet', { scope: 'cluster', by: ['user'] }, 3],
  ])('falls to its floor and returns to its ceiling, for %s', (_, fields, size) => {
    const { run, limit } = fleet({ adapt, ...fields }, size);
    const falling = run(7, [0, 1, 2]).map(total);
    expect([falling[0], falling.at(-1), limit()]).toEqual([300, 30, 30]);
    const rising = run(28).map(total);
    expect([Math.max(...rising), rising.at(-1), limit()]).toEqual([300, 300, 300]);
    expect(rising[5]).toBeLessThan(60);
  });

  it('relieves a sick instance, and leaves the rest of a fleet-wide total to the others', () => {
    const { run } = fleet({ adapt, scope: 'cluster' }, 3);
    expect(run(7, [0]).at(-1)).toEqual([10, 145, 145]);
  });

  it('follows mean latency, and tells callers the limit that holds', () => {
    const { enter, clock } = rig([{ ...rule, adapt: { floor: 30, meanLatency: '100ms' } }]);
    for (let call = 0; call < 8; call++) {
      const permit = enter();
      clock.advance(125);
      permit.settle('success');
    }
    expect(enter().limit).toBe(240);
  });
});

describe('warm-up', () => {
  it('rises from a third while it is used, and cools while it is not', () => {
    const { run, clock } = fleet({ warmUp: '4s' });
    const seconds = run(6).flat();
    expect(seconds[0]).toBeGreaterThanOrEqual(100);
    expect(seconds[0]).toBeLessThanOrEqual(150);
    expect(seconds.slice(4)).toEqual([300, 300]);
    clock.advance(10_000);
    expect(run(1)[0][0]).toBeLessThanOrEqual(150);
  });

  it('is not warmed by a trickle', () => {
    const { check, clock, passes } = rig([{ limit: 300, per: '1s', warmUp: '4s' }]);
    for (let second = 0; second < 20; second++, clock.advance(1_000)) check();
    expect(passes(300)).toBe(100);
  });

  it('does not cut the limit of a running rule that it is added to', () => {
    const { apply, passes } = rig([rule]);
    passes(50);
    apply([{ ...rule, warmUp: '1m' }]);
    expect(passes(300)).toBe(250);
  });
});

describe('hot keys', () => {
  it('are the admitted ones, counted from the first question, and fade', () => {
    const { engine, passes, clock } = rig([{ limit: 5, per: '1m', by: ['item'] }]);
    passes(4, { item: 'before' });
    expect(engine.hotKeys('r0', 2)).toEqual([]);
    for (const [item, calls] of Object.entries({ a: 1, b: 50, '~c': 3 })) passes(calls, { item });
    passes(4, {});
    clock.advance(10_000);
    expect(engine.hotKeys('r0', 2)).toEqual([
      { attributes: { item: 'b' }, calls: 5 },
      { attributes: { item: '~c' }, calls: 3 },
    ]);
    clock.advance(10_000);
    expect(engine.hotKeys('r0', 2)).toEqual([]);
    expect(() => engine.hotKeys('r0', 101)).toThrow(/from 1 to 100/);
  });

  it('give back each attribute of a key', () => {
    const { engine, check } = rig([{ limit: 5, per: '1m', by: ['shop', 'item'] }]);
    const attributes = { shop: 'a|b\\', item: '|' };
    engine.hotKeys('r0', 1);
    check(attributes);
    expect(engine.hotKeys('r0', 1)).toEqual([{ attributes, calls: 1 }]);
  });
});
