import { snapshotChannel, snapshotKey } from '@spillway/contracts';
import { freePort, startProxy, startRedis } from '@spillway/testbed';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { admitted, openSpillway, rate, snapshotOf, startFakeServer } from '../../test/fake-server';

const service = { environment: 'default', service: 'orders' };
const fleetWide = rate(6, { scope: 'cluster', exact: true });
let redis;
let client;

beforeAll(async () => {
  redis = await startRedis();
  client = new Redis(redis.url);
});
beforeEach(() => client.flushall());
afterAll(() => {
  client.disconnect();
  return redis.close();
});

async function publish(snapshot, announce = true) {
  await client.set(snapshotKey(service), JSON.stringify(snapshot));
  if (announce) await client.publish(snapshotChannel(service), snapshot.hash);
}

const subscribed = () =>
  expect.poll(async () => (await client.pubsub('NUMSUB', snapshotChannel(service)))[1]).toBe(1);

async function withoutServer(options) {
  const timing = { readyMs: 20_000, closeMs: 2_000 };
  const spillway = openSpillway({
    ...service,
    redis: redis.url,
    storeDeadlineMs: 10_000,
    timing,
    ...options,
  });
  await spillway.ready();
  return spillway;
}

it("shares a limit by URL and by client, and leaves the application's client open", async () => {
  const policy = { rules: [fleetWide] };
  const byUrl = await withoutServer({ policy });
  const byClient = await withoutServer({ policy, redis: client });
  expect([await admitted(byUrl, 4), await admitted(byClient, 4)]).toEqual([4, 2]);
  await byClient.close();
  expect(await client.ping()).toBe('PONG');
});

it('counts on Redis rather than through the server', async () => {
  const server = await startFakeServer(snapshotOf(1, [fleetWide]));
  const spillway = server.connect({ redis: redis.url });
  await spillway.ready();
  expect(await admitted(spillway, 9)).toBe(6);
  expect(server.received('counters')).toEqual([]);
});

it('takes its rules from Redis alone, announced or not, and never broken ones', async () => {
  await publish(snapshotOf(5, [rate(2)]));
  const spillway = await withoutServer();
  expect(spillway.status()).toMatchObject({ source: 'redis', revision: 5 });
  await publish({ hash: 'broken' });
  await expect.poll(() => spillway.status().error).toContain('malformed');
  expect(await admitted(spillway, 9)).toBe(2);
  await publish(snapshotOf(3, [rate(3)]), false);
  await expect.poll(() => spillway.status()).toMatchObject({ revision: 3, error: undefined });
});

it('follows pushes while its socket is cut, but not a copy older than its rules', async () => {
  await publish(snapshotOf(1, [rate(1)]));
  const server = await startFakeServer(snapshotOf(2, [rate(2)]));
  const spillway = server.connect({ redis: redis.url });
  await expect.poll(() => spillway.status().source).toBe('server');
  await subscribed();
  const seen = [];
  spillway.on('snapshot', ({ revision, source }) => seen.push([revision, source]));
  await client.config('RESETSTAT');
  server.down();
  await expect.poll(() => client.info('commandstats')).toContain('cmdstat_get:');
  await publish(snapshotOf(3, [rate(3)]));
  await expect.poll(() => seen).toEqual([[3, 'redis']]);
  server.snapshot = snapshotOf(4, [rate(4)]);
  server.up();
  await expect.poll(() => seen.at(-1)).toEqual([4, 'server']);
});

it('follows a push that a silently dead socket fails to deliver', async () => {
  const server = await startFakeServer();
  const spillway = server.connect({ redis: redis.url, timing: { silenceMs: 60_000 } });
  await spillway.ready();
  await subscribed();
  server.silent = true;
  await publish(snapshotOf(2, [rate(3)]));
  await expect.poll(() => spillway.status()).toMatchObject({ revision: 2, source: 'redis' });
});

it('notices that its connections died silently, and catches up', async () => {
  const proxy = await startProxy(redis.port);
  onTestFinished(() => proxy.close());
  const spillway = await withoutServer({ redis: `redis://127.0.0.1:${proxy.port}`, policy: {} });
  await subscribed();
  proxy.stall();
  await publish(snapshotOf(2, [rate(3)]));
  await expect.poll(() => spillway.warnings.join()).toContain('Redis is unavailable');
  proxy.heal();
  await expect.poll(() => spillway.status().revision).toBe(2);
  await subscribed();
});

it('learns the size of its fleet from Redis, for when Redis is gone', async () => {
  const proxy = await startProxy(redis.port);
  onTestFinished(() => proxy.close());
  const policy = { rules: [fleetWide] };
  await (await withoutServer({ policy })).close();
  await withoutServer({ policy });
  const spillway = await withoutServer({ policy, redis: `redis://127.0.0.1:${proxy.port}` });
  proxy.cut();
  expect(await admitted(spillway, 9)).toBe(3);
});

it('starts while Redis is down', async () => {
  const url = `redis://:hunter2@127.0.0.1:${await freePort()}`;
  const spillway = await withoutServer({ redis: url, policy: { rules: [fleetWide] } });
  expect(await admitted(spillway, 9)).toBe(6);
  expect(spillway.warnings.join()).toContain('ECONNREFUSED');
  expect(spillway.warnings.join()).not.toContain('hunter2');
});
