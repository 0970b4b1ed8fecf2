import { describe, expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { poolService } from '../../test/simulations';

/** 10 slots of 15 to 25 ms serve 500 calls a second. */
const overloaded = (changes = {}, seed = 1) => {
  const service = poolService({}, { slots: 10, ms: 20, perS: 1_500, ...changes }, seed);
  service.run(2);
  return service;
};

describe('a service at three times its capacity', () => {
  it.each([1, 2])('is kept full, with a short queue and room for critical calls (%i)', (seed) => {
    const { perS, p99Ms, critical } = overloaded({}, seed).run(4);
    expect(perS).toBeGreaterThan(475);
    expect(p99Ms).toBeLessThan(50);
    expect(critical).toBeGreaterThan(0.99);
  });

  it('is followed when its slots halve and double', () => {
    const service = overloaded();
    const halved = service.run(4, { slots: 5 });
    expect(halved.perS).toBeGreaterThan(230);
    expect(halved.p99Ms).toBeLessThan(75);
    expect(halved.critical).toBeGreaterThan(0.99);
    expect(service.run(4, { slots: 20 }).perS).toBeGreaterThan(900);
  });

  it('is not starved when every call takes twice as long', () => {
    expect(overloaded().run(4, { ms: 40 }).perS).toBeGreaterThan(225);
  });

  it.each([0.1, 0.35, 1])('does not drift up with a critical share of %d', (critical) => {
    const service = overloaded({ critical });
    service.run(25);
    expect(service.run(5).p99Ms).toBeLessThan(100);
  });

  it('is found from above', () => {
    const service = overloaded({ slots: 2, perS: 300 });
    service.run(6);
    expect(service.run(2).limit).toBeLessThanOrEqual(5);
  });

  it('refuses low priority first', () => {
    const { low, normal } = overloaded({ low: 0.75 }).run(3);
    expect(normal).toBeGreaterThan(0.9);
    expect(low).toBeLessThan(0.2);
  });

  it('does not take quick failures for the latency to aim at', () => {
    const service = overloaded();
    service.run(2, { ms: 1, failing: 1 });
    expect(service.run(3, { ms: 20, failing: 0 }).perS).toBeGreaterThan(450);
  });
});

it('refuses nothing at light load, however uneven the latency', () => {
  const shape = (random) => (random() < 0.9 ? 0.2 : 8.2);
  expect(poolService({}, { slots: 10, ms: 20, perS: 150, shape }).run(20).served).toBe(1);
});

it('stays between its floor and its ceiling, which also holds for critical calls', () => {
  const service = { slots: 500, ms: 20, perS: 3_000 };
  expect(poolService({ ceiling: 30 }, service).run(2).limit).toBe(27);
  expect(poolService({ floor: 25 }, { ...service, slots: 2 }).run(8).limit).toBeGreaterThan(24);
  const { enter } = rig([{ kind: 'concurrency', limit: 'auto', ceiling: 10 }]);
  const held = (priority) =>
    Array.from({ length: 20 }, () => enter({ priority })).filter((p) => p.allowed).length;
  expect([held('normal'), held('critical')]).toEqual([9, 1]);
});

it('keeps slots and what it has found through an edit to a fixed limit and back', () => {
  const service = overloaded();
  const { limit } = service.run(1);
  service.apply([{ kind: 'concurrency', limit: 1 }]);
  expect(service.enter().reason).toBe('concurrency');
  expect(service.engine.drain().rules[0].limit).toBeUndefined();
  service.apply([{ kind: 'concurrency', limit: 'auto' }]);
  expect(service.engine.drain().rules[0].limit).toBe(limit);
});
