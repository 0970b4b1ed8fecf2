import { expect, it } from 'vitest';
import { simulatedFleet } from '../../test/fleet';

function rig(size, rule) {
  const fleet = simulatedFleet(size, [{ kind: 'concurrency', ...rule }]);
  /** The permits that `count` calls at once get. */
  const hold = async (index, count) => {
    const calls = Array.from({ length: count }, () => fleet.instances[index].enter());
    return (await fleet.settled(Promise.all(calls))).filter(({ allowed }) => allowed);
  };
  return { ...fleet, hold };
}

it('holds slots for as long as their calls last, and frees them at once', async () => {
  const { clock, hold } = rig(2, { limit: 5 });
  const permits = await hold(0, 3);
  expect(await hold(1, 9)).toHaveLength(2);
  await clock.run(35_000);
  expect(await hold(1, 9)).toHaveLength(0);
  await clock.run(20);
  permits[0].settle('success');
  expect(await hold(1, 9)).toHaveLength(1);
});

it('frees everything when an instance closes', async () => {
  const { instances, settled, hold } = rig(2, { limit: 5 });
  await hold(0, 5);
  await settled(instances[0].close());
  expect(await hold(1, 9)).toHaveLength(5);
});

it('reuses slots without the store on a busy key, and returns them when it goes quiet', async () => {
  const { clock, instances, network, hold } = rig(2, { limit: 100 });
  for (let call = 0; call < 20; call++) (await hold(0, 1))[0].settle('success');
  const before = network.batches.length;
  for (let call = 0; call < 500; call++) {
    instances[0].enter().settle('success');
    await clock.run(1);
  }
  expect(network.batches.length - before).toBeLessThan(10);
  await clock.run(250);
  expect(await hold(1, 200)).toHaveLength(100);
});

it('takes its share in an outage, and states it to the store afterwards', async () => {
  const { clock, network, hold } = rig(4, { limit: 10 });
  network.state = 'hung';
  const permits = await hold(0, 9);
  expect(permits).toHaveLength(3);
  await clock.run(20_000);
  permits[0].settle('success');
  network.state = 'up';
  await clock.run(500);
  expect(await hold(1, 10)).toHaveLength(8);
});

it('follows a lowered limit at once', async () => {
  const { instances, hold } = rig(1, { limit: 100 });
  for (const permit of (await hold(0, 20)).slice(2)) permit.settle('success');
  instances[0].apply([{ kind: 'concurrency', limit: 3 }]);
  expect(await hold(0, 20)).toHaveLength(1);
});

it.each([1, 2, 3])('never passes its limit, and leaks no slot (seed %i)', async (seed) => {
  const limit = 24;
  const { clock, random, network, instances, settled } = simulatedFleet(
    4,
    [{ kind: 'concurrency', limit }],
    seed,
  );
  network.delayMs = 2;
  let [running, most] = [0, 0];
  const run = async (instance) => {
    const permit = await instance.enter();
    if (!permit.allowed) return;
    most = Math.max(most, ++running);
    clock.after(random() * 20, () => (running--, permit.settle('success')));
  };
  for (let ms = 0; ms < 2_000; ms++) {
    const calls = Math.floor(random() * (ms % 500 < 300 ? 2 : 9));
    for (let call = 0; call < calls; call++) void run(instances[Math.floor(random() * 4)]);
    await clock.run(1);
  }
  expect(most).toBeLessThanOrEqual(limit);
  expect(most).toBeGreaterThan(limit - 3);
  await clock.run(300);
  const last = await settled(Promise.all(Array.from({ length: 30 }, () => instances[0].enter())));
  expect(last.filter(({ allowed }) => allowed)).toHaveLength(limit);
});
