import { setTimeout as sleep } from 'node:timers/promises';
import { systemClock } from '@spillway/engine';
import { startProxy, startRedis, startRedisCluster, startRedisSentinel } from '@spillway/testbed';
import { Cluster, Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectRedis, RedisStore } from '..';
import { instance } from '../../test/fleet';

const exact = { algorithm: 'sliding-window', per: '1h', exact: true, onStoreFailure: 'refuse' };
/** For tests in which the store is up: a busy machine must not look like an outage. */
const patient = { deadlineMs: 20_000 };
let services = 0;

async function connected(source, rules, options = {}, service = `s${services++}`) {
  const client = typeof source === 'string' ? await connectRedis(source, { unref: true }) : source;
  const store = new RedisStore(client, { environment: 'default', service });
  await store.ready();
  const made = instance(store, rules, options);
  onTestFinished(async () => {
    await made.close();
    store.close();
    client.disconnect();
  });
  return { ...made, client, store };
}

/** Keeps 20 calls in flight until stopped, and then waits for every one of them. */
function load({ check }) {
  const counts = { admitted: 0, refused: 0 };
  let running = true;
  const callers = Array.from({ length: 20 }, async (_, user) => {
    while (running) {
      counts[(await check({ user })).allowed ? 'admitted' : 'refused']++;
      await sleep(5);
    }
  });
  const flows = async () => {
    const before = counts.admitted;
    await expect.poll(() => counts.admitted, { timeout: 40_000 }).toBeGreaterThan(before + 200);
  };
  return { counts, flows, stop: () => ((running = false), Promise.all(callers)) };
}

async function expectExpiries(node) {
  const [, keys, expiring] = /keys=(\d+),expires=(\d+)/.exec(
    await node.command('INFO', 'keyspace'),
  );
  expect(expiring).toBe(keys);
}

describe('one server', () => {
  let redis;
  beforeAll(async () => (redis = await startRedis()) && undefined);
  afterAll(() => redis.close());

  it('is down at start, comes up, stops and comes back', async () => {
    await redis.stop();
    const one = await connected(redis.url, [{ ...exact, limit: 1e9 }]);
    const { flows, stop } = load(one);
    for (let round = 0; round < 2; round++) {
      await redis.stop();
      await expect.poll(() => one.leases.storeDown).toBe(true);
      expect(one.check()).toMatchObject({ allowed: false });
      await redis.start();
      await flows();
    }
    await stop();
    await expectExpiries(redis);
  });

  it('hangs with the socket open, and heals', async () => {
    const proxy = await startProxy(redis.port);
    onTestFinished(() => proxy.close());
    const one = await connected(`redis://127.0.0.1:${proxy.port}`, [{ ...exact, limit: 1e9 }]);
    proxy.stall();
    expect((await one.check()).allowed).toBe(false);
    // The deadline decided, not the loss of the connection.
    expect(one.client.status).toBe('ready');
    await expect.poll(() => one.client.status).not.toBe('ready');
    proxy.heal();
    await expect.poll(() => one.passes(1)).toBe(1);
  });

  it('counts each debit once through SCRIPT FLUSH under load', async () => {
    const one = await connected(redis.url, [{ ...exact, limit: 1e6 }], patient);
    const { counts, flows, stop } = load(one);
    for (let flush = 0; flush < 3; flush++) {
      await redis.command('SCRIPT', 'FLUSH');
      await flows();
    }
    await stop();
    expect(counts.refused).toBe(0);
    expect((await one.check()).remaining).toBe(1e6 - counts.admitted - 1);
  });

  it.each(['a URL', 'a client with ioredis’s defaults'])(
    'never resends a debit whose reply was lost, given %s',
    async (kind) => {
      const proxy = await startProxy(redis.port);
      onTestFinished(() => proxy.close());
      const url = `redis://127.0.0.1:${proxy.port}`;
      const source = kind === 'a URL' ? url : new Redis(url, { keyPrefix: 'app:' });
      source.on?.('error', () => {});
      const rules = [{ ...exact, limit: 100 }];
      const service = `s${services++}`;
      const one = await connected(source, rules, patient, service);
      const direct = await connected(redis.url, rules, patient, service);
      const remaining = async () => (await direct.check({}, { cost: 0 })).remaining;

      // The request is let through, and the way back is blocked before Redis can answer.
      proxy.stall();
      const debit = one.check({}, { cost: 10 });
      await expect
        .poll(() => (proxy.heal(), proxy.stall(), remaining()), { interval: 200 })
        .toBe(90);
      proxy.cut();
      await debit;
      proxy.heal();
      await expect.poll(() => one.passes(1)).toBe(1);
      expect(await remaining()).toBe(89);
    },
  );

  it('takes a stalled event loop for no outage', async () => {
    const one = await connected(redis.url, [{ ...exact, limit: 5 }], { deadlineMs: 300 });
    const decision = one.check();
    await new Promise(setImmediate);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 900);
    expect((await decision).allowed).toBe(true);
  });

  it('gives instances whose clocks differ by minutes one limit', async () => {
    const rules = [{ algorithm: 'fixed-window', limit: 5, per: '366d' }];
    let passed = 0;
    for (const skewMs of [0, 600_000, -400 * 86_400_000]) {
      const now = () => systemClock.now() + skewMs;
      const clock = { ...systemClock, now, wall: () => Date.now() + skewMs };
      const one = await connected(redis.url, rules, { ...patient, clock }, 'skewed');
      passed += await one.passes(3);
    }
    expect(passed).toBe(5);
  });
});

it('carries on through a Sentinel failover under load, and keeps its counts', async () => {
  const sentinel = await startRedisSentinel();
  onTestFinished(() => sentinel.close());
  const rules = [{ ...exact, limit: 1e6 }];
  const one = await connected(sentinel.url, rules, { deadlineMs: 1_000 });
  const { counts, flows, stop } = load(one);
  await flows();
  await one.client.wait(1, 1_000);
  await sentinel.killMaster();
  await sentinel.failedOver();
  await flows();
  await stop();
  const spent = 1e6 - (await one.check({}, { cost: 0 })).remaining;
  // Each caller may lose one reply, and the replica the last writes; nothing counts twice.
  expect(spent).toBeLessThanOrEqual(counts.admitted + 20);
  expect(spent).toBeGreaterThan(400);
  await expectExpiries(sentinel.nodes[1]);
});

describe('a Cluster', () => {
  let cluster;
  beforeAll(async () => (cluster = await startRedisCluster()) && undefined);
  afterAll(() => cluster.close());
  const rules = [
    { ...exact, limit: 2, by: ['user'] },
    { ...exact, limit: 250 },
  ];
  const offer = async ({ passes }, count) => {
    const users = Array.from({ length: 100 }, (_, user) => passes(count, { user: `{u}${user}` }));
    return (await Promise.all(users)).reduce((a, b) => a + b);
  };

  it('takes two rules on one request, from a URL or a client, over all nodes', async () => {
    const nodes = cluster.nodes.map(({ port }) => ({ host: '127.0.0.1', port }));
    const first = await connected(cluster.url, rules, patient, 'spread');
    const second = await connected(new Cluster(nodes), rules, patient, 'spread');
    expect(await offer(first, 1)).toBe(100);
    await Promise.all(cluster.nodes.map((node) => node.command('SCRIPT', 'FLUSH')));
    expect(await offer(second, 3)).toBe(100);
    for (const node of cluster.nodes) {
      expect(Number(await node.command('DBSIZE'))).toBeGreaterThan(10);
      await expectExpiries(node);
    }
  });

  it('keeps the keys of the other nodes when one is lost, and heals', async () => {
    const one = await connected(cluster.url, [{ ...rules[0], limit: 1e6 }], { deadlineMs: 3_000 });
    await cluster.nodes[0].stop();
    await expect.poll(() => offer(one, 1)).toSatisfy((passed) => passed > 30 && passed < 90);
    await cluster.nodes[0].start();
    await expect.poll(() => offer(one, 1), { interval: 300 }).toBe(100);
  });
});
