import { ALGORITHMS } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { simulatedFleet } from '../../test/fleet';
import { MAX_TRACKED_KEYS } from './leased-rate';

const BURSTY = ALGORITHMS.filter((name) => name !== 'leaky-bucket');

/** Makes one call each millisecond, and gives the decisions or their promises. */
async function steady({ clock }, instance, calls) {
  const decisions = [];
  for (let call = 0; call < calls; call++) {
    decisions.push(instance.check());
    await clock.run(1);
  }
  return decisions;
}

async function spent({ memory, network }) {
  const [{ granted }] = await memory.exchange([{ ...network.batches[0][0], op: 'peek' }]);
  return granted;
}

describe.each(ALGORITHMS)('%s', (algorithm) => {
  it.each([0, 1, 2])('passes exactly %i across the fleet', async (limit) => {
    const fleet = simulatedFleet(3, [{ algorithm, limit, per: '1s' }]);
    const round = () => fleet.settled(Promise.all(fleet.instances.map((each) => each.passes(20))));
    const first = await round();
    await fleet.clock.run(algorithm === 'leaky-bucket' ? 500 : 400);
    expect([...first, ...(await round())].reduce((a, b) => a + b)).toBe(limit);
  });

  it('names the moment at which a retry passes, and keeps a flood from the store', async () => {
    const { clock, network, instances, settled } = simulatedFleet(1, [
      { algorithm, limit: 1, per: '60s' },
    ]);
    const [one] = instances;
    await settled(one.check());
    await clock.run(55_800);
    expect((await settled(one.check())).retryAfterMs).toBeCloseTo(4_200, -1);
    await clock.run(249);
    const remembered = one.check();
    expect(remembered).toMatchObject({ allowed: false, remaining: 0 });
    expect(network.batches).toHaveLength(2);
    await clock.run(remembered.retryAfterMs);
    expect((await settled(one.check())).allowed).toBe(true);
  });

  it('charges nothing for a request that a later rule refuses', async () => {
    const { instances, settled, clock } = simulatedFleet(2, [
      { algorithm, limit: 1, per: '1h', by: ['user'] },
      { limit: 0, per: '1h' },
    ]);
    expect(await settled(instances[0].passes(1, { user: 'a' }))).toBe(0);
    await clock.run(2);
    instances[1].apply([{ algorithm, limit: 1, per: '1h', by: ['user'] }]);
    expect(await settled(instances[1].passes(5, { user: 'a' }))).toBe(1);
  });
});

describe.each(BURSTY)('%s', (algorithm) => {
  const roomy = { algorithm, limit: 100_000, per: '1d' };

  it('decides at once on a busy key', async () => {
    const fleet = simulatedFleet(1, [roomy]);
    const decisions = await steady(fleet, fleet.instances[0], 1_500);
    expect(decisions.slice(500).filter(({ allowed }) => allowed)).toHaveLength(1_000);
    expect(fleet.network.batches.length).toBeLessThan(40);
  });

  it.each([
    ['within 250 ms', ({ clock }) => clock.run(250)],
    ['on close', ({ instances, settled }) => settled(instances[0].close())],
  ])('returns unspent units %s', async (_, end) => {
    const fleet = simulatedFleet(1, [roomy]);
    await steady(fleet, fleet.instances[0], 300);
    expect(await spent(fleet)).toBeGreaterThan(310);
    await end(fleet);
    expect(Math.abs((await spent(fleet)) - 300)).toBeLessThan(1);
  });

  it('leases only what each request needs when exact', async () => {
    const fleet = simulatedFleet(1, [{ ...roomy, exact: true }]);
    await steady(fleet, fleet.instances[0], 100);
    expect(fleet.network.batches.flat().map(({ want }) => want)).toEqual(Array(100).fill(1));
  });

  it('leaves none of a slow limit stranded on another instance', async () => {
    const { instances, settled } = simulatedFleet(3, [{ algorithm, limit: 100, per: '1h' }]);
    const allowed = [];
    for (let call = 0; call < 120; call++) {
      allowed.push((await settled(instances[call % 3].check())).allowed);
    }
    expect([allowed.indexOf(false), allowed.lastIndexOf(true)]).toEqual([100, 99]);
  });

  it('follows a changed limit at once, and keeps what was spent', async () => {
    const fleet = simulatedFleet(1, [roomy]);
    const [one] = fleet.instances;
    await steady(fleet, one, 300);
    one.apply([{ ...roomy, limit: 5 }]);
    expect(await fleet.settled(one.passes(5))).toBe(0);
    one.apply([{ ...roomy, limit: 400 }]);
    expect(await fleet.settled(one.passes(200))).toBe(100);
  });

  it('serves the costs that fit, and returns the rest', async () => {
    const { instances, settled } = simulatedFleet(1, [{ algorithm, limit: 10, per: '1h' }]);
    const offer = async (...costs) => {
      const calls = Promise.all(costs.map((cost) => instances[0].check({}, { cost })));
      return (await settled(calls)).map(({ allowed }) => allowed);
    };
    expect(await offer(6, 6, 0.5, 0)).toEqual([true, false, true, true]);
    expect(await offer(4)).toEqual([false]);
    expect(await offer(3)).toEqual([true]);
    expect(await offer(0.5)).toEqual([true]);
    expect(await offer(0.25, 0)).toEqual([false, true]);
  });
});

it('sends the calls of one turn together, and leases no more than a quiet key needs', async () => {
  const { instances, network, settled } = simulatedFleet(1, [
    { limit: 9, per: '1s', by: ['user'] },
  ]);
  await settled(Promise.all([...'abcab'].map((user) => instances[0].check({ user }))));
  expect(network.batches).toMatchObject([[{ want: 2 }, { want: 2 }, { key: 'c', want: 1 }]]);
});

it('sends a credential only as a keyed hash', async () => {
  const rule = { limit: 9, per: '1s', by: ['header.authorization'] };
  const { instances, network, settled } = simulatedFleet(1, [rule]);
  await settled(instances[0].check({ 'header.authorization': 'Bearer abc' }));
  expect(network.batches[0][0].key).toMatch(/^~hash:/);
});

it('spends no lease past the end of its window', async () => {
  const fleet = simulatedFleet(2, [{ algorithm: 'fixed-window', limit: 5_000, per: '1s' }]);
  await fleet.clock.run(700);
  await steady(fleet, fleet.instances[0], 299);
  expect(await spent(fleet)).toBeGreaterThan(310);
  await fleet.clock.run(1);
  const late = fleet.instances[0].check();
  expect(late).toBeInstanceOf(Promise);
  await fleet.settled(late);
  await fleet.clock.run(250);
  expect(await spent(fleet)).toBe(1);
});

it('does not let a late refund cancel what others took since', async () => {
  const rule = { limit: 1_000, per: '1s' };
  const fleet = simulatedFleet(2, [rule]);
  await steady(fleet, fleet.instances[0], 100);
  await fleet.clock.run(80);
  fleet.instances[1].apply([{ ...rule, exact: true }]);
  await fleet.settled(fleet.instances[1].passes(1_000));
  await fleet.clock.run(200);
  expect(await fleet.settled(fleet.instances[1].passes(1_000))).toBeLessThanOrEqual(202);
});

it('spends a leaky bucket’s lease no faster than its pace', async () => {
  const fleet = simulatedFleet(1, [{ algorithm: 'leaky-bucket', limit: 500, per: '1s' }]);
  await steady(fleet, fleet.instances[0], 500);
  const decisions = await steady(fleet, fleet.instances[0], 200);
  expect(decisions.map(({ allowed }) => Number(allowed)).join('')).toMatch(/^0?(10)+1?$/);
});

it('lets a queue wait for its turn', async () => {
  const rule = { algorithm: 'leaky-bucket', limit: 50, per: '1s', queue: { maxWait: '2s' } };
  const { instances, settled, clock } = simulatedFleet(1, [rule]);
  expect(await settled(instances[0].passes(26))).toBe(26);
  expect(clock.now()).toBeGreaterThanOrEqual(500);
  expect(clock.now()).toBeLessThan(600);
});

it('tracks a bounded number of keys, and none once they are idle', async () => {
  const { instances, settled, clock } = simulatedFleet(1, [{ limit: 1, per: '1h', by: ['user'] }]);
  const [{ check, engine, passes }] = instances;
  const users = Array.from({ length: MAX_TRACKED_KEYS + 100 }, (_, n) => `u${n}`);
  await settled(Promise.all(users.map((user) => check({ user }))));
  expect(await settled(passes(3, { user: 'untracked' }))).toBe(1);
  expect(engine.drain().rules[0]).toMatchObject({ keys: MAX_TRACKED_KEYS, refused: 2 });
  await clock.run(2_000);
  expect(engine.drain().rules).toEqual([]);
});
