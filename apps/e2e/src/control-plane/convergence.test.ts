import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { connectRedis } from '@spillway/quota';
import {
  findProgram,
  spawnApi,
  startPostgres,
  startProxy,
  startRedis,
  tempDir,
} from '@spillway/testbed';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startBalancer } from './balancer';
import { call, enforcedLimit, forThisTest, instanceOf, limitOf, save } from './rig';

const BUS_CHANNEL = 'spillway:bus';

/** Two replicas. `b` reaches Redis through a proxy. */
async function startReplicas() {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const redisOfB = await startProxy(redis.port);
  const replica = (port: number) =>
    spawnApi({ env: { DATABASE_URL: postgres.url, REDIS_URL: `redis://127.0.0.1:${port}` } });
  const [a, b] = await Promise.all([replica(redis.port), replica(redisOfB.port)]);
  return { a, b, redisOfB, redis, postgres };
}

let rig: Awaited<ReturnType<typeof startReplicas>>;
beforeAll(async () => {
  rig = await startReplicas();
});
afterAll(() => Promise.all(Object.values(rig).map((part) => part.close())));

const enforces = (instance: ReturnType<typeof instanceOf>, limit: number) =>
  expect.poll(() => enforcedLimit(instance)).toBe(limit);

/** An instance on replica `b` that has a limit of 1, saved on replica `a`. */
async function follower(service: string, options = {}) {
  await save(rig.a, service, limitOf(1));
  const instance = await forThisTest(instanceOf(rig.b, service, options));
  await enforces(instance, 1);
  return instance;
}

test('a save on one replica reaches an instance on another, and the first sees it applied', async () => {
  const instance = await follower('across');
  await save(rig.a, 'across', limitOf(2));
  await enforces(instance, 2);
  await expect
    .poll(() => call(rig.a, 'across', 'status'))
    .toMatchObject({ revision: 2, instances: 1, instancesCurrent: 1 });
});

test('with `redis`, a change reaches an instance whose WebSocket is cut', async () => {
  const proxy = await forThisTest(startProxy(rig.b.port));
  const url = `http://127.0.0.1:${proxy.port}`;
  const instance = await follower('cut', { url, redis: rig.redis.url });
  await expect.poll(() => instance.status().connected).toBe(true);
  proxy.cut();
  await expect.poll(() => instance.status().connected).toBe(false);
  await save(rig.a, 'cut', limitOf(2));
  await enforces(instance, 2);
  expect(instance.status()).toMatchObject({ source: 'redis', connected: false });
});

test('a WebSocket that dies silently is noticed at both ends, and the instance catches up', async () => {
  const proxy = await forThisTest(startProxy(rig.b.port));
  const instance = await follower('silent', { url: `http://127.0.0.1:${proxy.port}` });
  await expect.poll(() => call(rig.b, 'silent', 'instances')).toHaveLength(1);
  proxy.stall();
  await save(rig.a, 'silent', limitOf(2));
  await expect.poll(() => instance.status().connected).toBe(false);
  await expect.poll(() => call(rig.b, 'silent', 'instances')).toEqual([]);
  expect(await enforcedLimit(instance)).toBe(1);
  proxy.heal();
  await enforces(instance, 2);
});

test('announcements that come late, twice and in reverse leave instances on what Postgres holds', async () => {
  const instance = await follower('shuffled');
  const revisions: number[] = [];
  instance.on('snapshot', ({ revision }) => revisions.push(revision));
  const tap = await connectRedis(rig.redis.url);
  onTestFinished(() => tap.disconnect());
  const announcements: string[] = [];
  tap.on('message', (_channel, text: string) => {
    if (text.includes('service-changed') && text.includes('shuffled')) announcements.push(text);
  });
  await vi.waitFor(() => tap.subscribe(BUS_CHANNEL), 20_000);

  const limits = [2, 3, 4, 5, 6, 7];
  await Promise.all(limits.map((n) => save(n % 2 ? rig.a : rig.b, 'shuffled', limitOf(n))));
  await expect.poll(() => announcements.length).toBe(limits.length);
  for (const text of announcements.toReversed()) {
    await rig.redis.command('PUBLISH', BUS_CHANNEL, text);
  }

  const stored = await call<{ rules: [{ limit: number }] }>(rig.a, 'shuffled', 'policy');
  await enforces(instance, stored.rules[0].limit);
  await save(rig.a, 'shuffled', limitOf(100));
  await enforces(instance, 100);
  expect(revisions).toEqual([...new Set(revisions)].sort((x, y) => x - y));
});

test('a replica whose subscription dies silently still pushes, and subscribes again', async () => {
  const instance = await follower('deaf');
  const subscribers = () => rig.redis.command('CLIENT', 'LIST', 'TYPE', 'pubsub');
  const ids = async () => (await subscribers()).match(/^id=\d+/gm) ?? [];
  const before = await ids();

  rig.redisOfB.stall();
  await save(rig.a, 'deaf', limitOf(2));
  await enforces(instance, 2);
  await save(rig.b, 'deaf', limitOf(3));
  await enforces(instance, 3);
  await expect.poll(() => rig.b.output()).toContain('no heartbeat came back');

  rig.redisOfB.heal();
  await expect.poll(async () => (await ids()).filter((id) => !before.includes(id))).toHaveLength(1);
});

test('instances follow a database that is restored from a backup', async () => {
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(findProgram(program), ['--dbname', rig.postgres.url, ...args]);
  const onSocket = await follower('restored');
  const onRedis = await follower('restored', {
    url: undefined,
    token: undefined,
    redis: rig.redis.url,
  });
  const backup = join(tempDir(), 'backup.sql');
  await run('pg_dump', '--clean', '--file', backup);

  await save(rig.a, 'restored', limitOf(2));
  await Promise.all([enforces(onSocket, 2), enforces(onRedis, 2)]);
  // The restore can lose a deadlock against the running replicas. It is one transaction.
  await vi.waitFor(() => run('psql', '-1', '-v', 'ON_ERROR_STOP=1', '--file', backup), 30_000);
  await Promise.all([enforces(onSocket, 1), enforces(onRedis, 1)]);
  expect(onSocket.status().revision).toBe(1);

  expect(await save(rig.a, 'restored', limitOf(20))).toMatchObject({ revision: 2 });
  await Promise.all([enforces(onSocket, 20), enforces(onRedis, 20)]);
});

test('a replica that lags without Postgres does not turn an instance back', async () => {
  await save(rig.a, 'ahead', limitOf(1));
  const [postgres, redis] = await Promise.all(
    [rig.postgres, rig.redis].map(({ port }) => forThisTest(startProxy(port))),
  );
  const env = {
    DATABASE_URL: rig.postgres.url.replace(`:${rig.postgres.port}/`, `:${postgres.port}/`),
    REDIS_URL: `redis://127.0.0.1:${redis.port}`,
  };
  const lagging = await forThisTest(spawnApi({ env }));
  const ports = [rig.a.port];
  const balancer = await forThisTest(startBalancer(ports));
  const link = await forThisTest(startProxy(Number(new URL(balancer.url).port)));
  const instance = await forThisTest(
    instanceOf(rig.a, 'ahead', { url: `http://127.0.0.1:${link.port}` }),
  );
  postgres.cut();
  redis.cut();
  await save(rig.a, 'ahead', limitOf(2));
  await enforces(instance, 2);

  const revisions = [];
  instance.on('snapshot', ({ revision }) => revisions.push(revision));
  const back = new Promise((resolve) =>
    instance.on('connection', (e) => e.connected && resolve(e)),
  );
  ports[0] = lagging.port;
  link.cut();
  link.heal();
  await back;
  await save(rig.a, 'ahead', limitOf(3));
  postgres.heal();
  await enforces(instance, 3);
  expect(revisions).toEqual([3]);
});
