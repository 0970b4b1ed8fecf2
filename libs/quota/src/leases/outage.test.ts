import { expect, it } from 'vitest';
import { instance, simulatedFleet } from '../../test/fleet';

const hourly = { limit: 10, per: '1h' };

it.each([
  ['share', 3],
  ['allow', 20],
  ['refuse', 0],
])('onStoreFailure: %s decides at the deadline', async (onStoreFailure, expected) => {
  const { clock, network, instances, settled } = simulatedFleet(4, [{ ...hourly, onStoreFailure }]);
  network.state = 'hung';
  expect(await settled(instances[0].passes(20))).toBe(expected);
  expect(clock.now()).toBe(50);
  expect(instances[0].engine.drain().rules[0].withoutStore).toBe(20);
});

it('decides at once after three misses, probes, and recovers with no debit resent', async () => {
  const { clock, network, instances, settled } = simulatedFleet(1, [hourly]);
  const [one] = instances;
  network.state = 'hung';
  for (let miss = 0; miss < 3; miss++) {
    expect(one.leases.storeDown).toBe(false);
    await settled(one.check());
  }
  expect(one.check()).toMatchObject({ allowed: true, remaining: 6 });
  await clock.run(1_000);
  network.state = 'up';
  await clock.run(400);
  expect(one.leases.storeDown).toBe(false);
  expect(new Set(network.batches.slice(3).map(([{ op }]) => op))).toEqual(new Set(['peek']));
  expect(await settled(one.passes(20))).toBe(10);
});

it('keeps a share’s spending between outages', async () => {
  const { clock, network, instances, settled } = simulatedFleet(2, [hourly]);
  const outage = async (calls) => {
    network.state = 'refusing';
    const passed = await settled(instances[0].passes(calls));
    network.state = 'up';
    await clock.run(60_000);
    return passed;
  };
  expect([await outage(3), await outage(9), await outage(9)]).toEqual([3, 2, 0]);
});

it('admits about 100 a second in all when 10 instances lose their store', async () => {
  const { clock, network, instances } = simulatedFleet(10, [{ limit: 100, per: '1s' }]);
  network.state = 'refusing';
  const seconds = Array(4).fill(0);
  for (let ms = 0; ms < 4_000; ms += 10) {
    for (const each of instances) {
      void each.passes(1).then((passed) => (seconds[Math.floor(ms / 1_000)] += passed));
    }
    await clock.run(10);
  }
  expect(seconds.slice(1)).toEqual([100, 100, 100]);
});

it.each([
  ['no list', async () => 'ok'],
  ['too few replies', async () => []],
  ['a NaN', async () => [{ granted: NaN, remaining: 0, waitMs: 0, atMs: 0 }]],
  ['more than was asked', async () => [{ granted: 1e6, remaining: 0, waitMs: 0, atMs: 0 }]],
  ['a throw', () => JSON.parse('<html>')],
])('takes %s from the store for no answer', async (_, exchange) => {
  const { passes, engine } = instance({ exchange }, [hourly]);
  expect(await passes(20)).toBe(10);
  expect(engine.drain().rules[0].withoutStore).toBe(20);
});

it('closes within the deadline when the store hangs', async () => {
  const { clock, network, instances, settled } = simulatedFleet(1, [{ limit: 1e6, per: '1h' }]);
  await settled(instances[0].passes(100));
  network.state = 'hung';
  const startMs = clock.now();
  await settled(instances[0].close());
  expect(clock.now() - startMs).toBe(50);
});
