import { snapshotChannel, snapshotKey } from '@spillway/contracts';
import { connectRedis } from '@spillway/quota';
import { startPostgres, startRedis, startRedisCluster } from '@spillway/testbed';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { connectInstance, hello } from '../../test/instance-socket';
import { servicePath, startTestServer } from '../../test/server';
import { Bus } from '../bus/bus';
import { Database } from '../database/database';
import { ServiceStore } from '../services/service-store';
import { Snapshots } from './snapshots';

const NEVER_MS = 3_600_000;
const orders = { environment: 'default', service: 'orders' };

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
beforeAll(async () => {
  [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
});
afterAll(() => Promise.all([postgres.close(), redis.close()]));

async function start(databaseUrl: string, snapshotRecheck: number, redisUrl = redis.url) {
  const api = await startTestServer({ databaseUrl, redisUrl, intervalsMs: { snapshotRecheck } });
  onTestFinished(() => api.close());
  await expect.poll(() => api.get(Bus).connected).toBe(true);
  const save = (limit: number) =>
    api.call('PUT', `${servicePath('orders')}/policy`, {
      body: { rules: [{ name: 'all', kind: 'rate', limit, per: '1s', scope: 'instance' }] },
    });
  return { ...api, save, held: () => api.get(Snapshots).peek(orders) };
}

const copy = async () => JSON.parse((await redis.command('GET', snapshotKey(orders))) || 'null');

test('an announcement alone brings a save to another replica, with the same hash', async () => {
  const databaseUrl = await postgres.createDatabase();
  const [a, b] = [await start(databaseUrl, NEVER_MS), await start(databaseUrl, NEVER_MS)];
  await a.save(1);
  expect(await a.get(Snapshots).get(orders)).toMatchObject({ revision: 1 });
  await expect.poll(b.held).toEqual(a.held());
});

test('the recheck alone brings a save whose announcement was lost', async () => {
  const databaseUrl = await postgres.createDatabase();
  const [a, b] = [await start(databaseUrl, NEVER_MS), await start(databaseUrl, 50)];
  vi.spyOn(a.get(Bus), 'publish').mockImplementation(() => {});
  await a.save(1);
  await expect.poll(b.held).toMatchObject({ revision: 1 });
});

test('a slow read of an old revision does not land on a newer one', async () => {
  const api = await start(await postgres.createDatabase(), NEVER_MS);
  const snapshots = api.get(Snapshots);
  await api.save(1);
  await expect.poll(copy).toEqual(await snapshots.get(orders));

  const store = api.get(ServiceStore);
  const old = await store.read(orders);
  let finish = () => {};
  vi.spyOn(store, 'read').mockReturnValueOnce(new Promise((done) => (finish = () => done(old))));
  const slow = snapshots.reload(orders);
  await api.save(2);
  finish();
  await slow;
  expect(await snapshots.get(orders)).toMatchObject({ revision: 2 });
});

test('a service that the database forgets is registered again for its instances', async () => {
  const api = await start(await postgres.createDatabase(), 50);
  const instance = await connectInstance(api.url, 'orders', api.adminToken);
  instance.send(hello());
  instance.stayAlive();
  await instance.nth('snapshot');
  await api.get(Database).service.deleteMany();
  expect((await instance.nth('delta')).snapshot.keySecret).not.toBe('');
});

test('the copy in Redis is announced, expires, and is mended after a late write', async () => {
  const api = await start(await postgres.createDatabase(), 50);
  const subscriber = await connectRedis(redis.url);
  onTestFinished(() => subscriber.disconnect());
  const hashes: string[] = [];
  subscriber.on('message', (_channel, hash) => hashes.push(hash));
  await vi.waitFor(() => subscriber.subscribe(snapshotChannel(orders)), 20_000);

  await api.save(1);
  await expect.poll(copy).toMatchObject({ revision: 1 });
  const first = api.held()!;
  await api.save(2);
  await expect.poll(copy).toMatchObject({ revision: 2 });
  const second = api.held()!;

  await redis.command('SET', snapshotKey(orders), JSON.stringify(first));
  await expect.poll(copy).toEqual(second);
  await expect.poll(() => hashes.slice(-3)).toEqual([first.hash, second.hash, second.hash]);
  expect(Number(await redis.command('TTL', snapshotKey(orders)))).toBeGreaterThan(0);
});

test('without Postgres it serves from memory and refills a restarted Redis', async () => {
  const api = await start(await postgres.createDatabase(), 50);
  await api.save(1);
  const instance = await connectInstance(api.url, 'orders', api.adminToken);

  await Promise.all([postgres.stop(), redis.stop()]);
  try {
    await redis.start();
    instance.send(hello());
    expect((await instance.nth('snapshot')).snapshot.revision).toBe(1);
    await expect.poll(copy).toEqual(api.held());

    // A newer copy, from a replica that could still reach Postgres, is left alone.
    const newer = { ...api.held(), hash: 'f'.repeat(32), revision: 2 };
    const reload = vi.spyOn(api.get(Snapshots), 'reload');
    await redis.command('SET', snapshotKey(orders), JSON.stringify(newer));
    await expect.poll(() => reload.mock.calls.length).toBeGreaterThan(2);
    expect(await copy()).toEqual(newer);
  } finally {
    await postgres.start();
  }
});

test('the copy is kept on Redis Cluster', async () => {
  const cluster = await startRedisCluster();
  onTestFinished(() => cluster.close());
  const api = await start(await postgres.createDatabase(), 50, cluster.url);
  await api.save(1);
  await expect
    .poll(() => cluster.nodes[0]!.command('-c', 'GET', snapshotKey(orders)))
    .toContain('"revision":1');
});
