import { Logger } from '@nestjs/common';
import { startProxy, startRedis, startRedisCluster, startRedisSentinel } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { RedisConnection } from '../redis/redis-connection';
import { ReplicaId } from '../replicas/replica-id';
import type { Settings } from '../settings/settings';
import { Bus } from './bus';
import { BUS_CHANNEL } from './redis-channel';

Logger.overrideLogger(false);

async function closing<T extends { close(): Promise<void> }>(starting: Promise<T>) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

async function startBus(redisUrl?: string, subscriberUrl = redisUrl) {
  const settings = (url?: string) =>
    ({ redisUrl: url, intervalMs: () => 200 }) as unknown as Settings;
  const redis = await RedisConnection.open(settings(redisUrl));
  const id = new ReplicaId();
  const bus = new Bus(settings(subscriberUrl), redis, id);
  const heard: [unknown, string][] = [];
  bus.subscribe('topic', (message, from) => heard.push([message, from]));
  await bus.onModuleInit();
  onTestFinished(() => {
    bus.onApplicationShutdown();
    redis.onApplicationShutdown();
  });
  return { bus, heard, id: id.value };
}
type Member = Awaited<ReturnType<typeof startBus>>;

/** Delivery is at most once, so this publishes until one message gets through. */
async function reaches(from: Member, to: Member) {
  const message = crypto.randomUUID();
  await expect
    .poll(() => {
      from.bus.publish('topic', message);
      return to.heard;
    })
    .toContainEqual([message, from.id]);
}

test('without Redis it delivers at once, past a listener that throws, until unsubscribed', async () => {
  const { bus } = await startBus();
  const heard: unknown[] = [];
  bus.subscribe('a', () => {
    throw new Error('a faulty listener');
  });
  const unsubscribe = bus.subscribe('a', (message) => heard.push(message));
  bus.publish('a', 1);
  bus.publish('b', 2);
  unsubscribe();
  bus.publish('a', 3);
  expect(heard).toEqual([1]);
});

test('a sender hears itself once, with Redis up or down, and a restart heals', async () => {
  const redis = await closing(startRedis());
  const [a, b] = await Promise.all([startBus(redis.url), startBus(redis.url)]);
  await reaches(b, a);
  await redis.command('PUBLISH', BUS_CHANNEL, 'not JSON');
  await redis.command('PUBLISH', BUS_CHANNEL, 'null');
  a.bus.publish('topic', 'up');
  await reaches(a, b);
  await reaches(b, a);

  await redis.stop();
  await expect.poll(() => a.bus.connected).toBe(false);
  a.bus.publish('topic', 'down');
  const own = a.heard.map(([message]) => message).filter((m) => m === 'up' || m === 'down');
  expect(own).toEqual(['up', 'down']);

  const late = await startBus(redis.url);
  await redis.start();
  await reaches(a, b);
  await reaches(a, late);
});

test('a subscription that dies silently is noticed and replaced', async () => {
  const redis = await closing(startRedis());
  const proxy = await closing(startProxy(redis.port));
  const a = await startBus(redis.url);
  const b = await startBus(redis.url, `redis://127.0.0.1:${proxy.port}`);
  await reaches(a, b);
  let resubscribed = false;
  b.bus.onResubscribed(() => (resubscribed = true));

  proxy.stall();
  await expect.poll(() => b.bus.connected).toBe(false);
  proxy.heal();
  await expect.poll(() => resubscribed).toBe(true);
  await reaches(a, b);
});

test('it follows a Sentinel failover', async () => {
  const redis = await closing(startRedisSentinel());
  const [a, b] = await Promise.all([startBus(redis.url), startBus(redis.url)]);
  await reaches(a, b);
  await redis.killMaster();
  await redis.failedOver();
  await reaches(a, b);
});

test('it works on Cluster, also after its subscribers are disconnected', async () => {
  const redis = await closing(startRedisCluster());
  const [a, b] = await Promise.all([startBus(redis.url), startBus(redis.url)]);
  await reaches(a, b);
  await Promise.all(redis.nodes.map((node) => node.command('CLIENT', 'KILL', 'TYPE', 'pubsub')));
  await reaches(a, b);
  await reaches(b, a);
});
