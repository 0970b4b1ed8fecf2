import { startPostgres, startProxy, startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connectInstance, hello } from '../../test/instance-socket';
import { startTestServer } from '../../test/server';
import { Database } from '../database/database';
import { Leader, NotLeaderError } from './leader';
import { Seat } from './seat';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
beforeAll(async () => {
  [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
});
afterAll(() => Promise.all([postgres.close(), redis.close()]));

async function start(databaseUrl: string, withRedis: boolean) {
  const api = await startTestServer({
    databaseUrl,
    redisUrl: withRedis ? redis.url : undefined,
    intervalsMs: { leaderLease: 1_000, seatCheck: 100 },
  });
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= api.close());
  onTestFinished(close);
  return { ...api, close, leader: api.get(Leader) };
}

async function behindProxy(databaseUrl: string) {
  const proxy = await startProxy(postgres.port);
  onTestFinished(() => proxy.close());
  return { proxy, url: databaseUrl.replace(`:${postgres.port}/`, `:${proxy.port}/`) };
}

describe('a second replica', () => {
  test.each([
    [false, false, 'this one has no REDIS_URL'],
    [true, false, 'this one has no REDIS_URL'],
    [false, true, 'running on this database without REDIS_URL'],
  ])('is refused (first has Redis: %s, second: %s)', async (first, second, why) => {
    const databaseUrl = await postgres.createDatabase();
    const running = await start(databaseUrl, first);
    await expect(start(databaseUrl, second)).rejects.toThrow(why);
    await running.close();
    await start(databaseUrl, second);
  });

  test('that starts while the first is cut off takes over its instances', async () => {
    const databaseUrl = await postgres.createDatabase();
    const { proxy, url } = await behindProxy(databaseUrl);
    const first = await start(url, false);
    const instance = await connectInstance(first.url, 'orders', first.adminToken);
    instance.send(hello());
    instance.stayAlive();

    proxy.cut();
    const second = await start(databaseUrl, false);
    proxy.heal();
    expect(await instance.closed).toBe(1013);
    await expect(connectInstance(first.url, 'orders', first.adminToken)).rejects.toThrow('503');

    await second.close();
    await expect.poll(() => first.get(Seat).displaced).toBe(false);
    await connectInstance(first.url, 'orders', first.adminToken);
  });
});

describe('the leader', () => {
  test('alone runs periodic work, and hands it on when it stops', async () => {
    const databaseUrl = await postgres.createDatabase();
    const replicas = [await start(databaseUrl, true), await start(databaseUrl, true)];
    const runs: number[] = [];
    for (const [index, { leader }] of replicas.entries()) {
      leader.every('count', 20, () => leader.fenced(async () => void runs.push(index)));
    }
    await expect.poll(() => runs.length).toBeGreaterThan(5);
    const leading = runs.at(-1)!;
    await replicas[leading]!.close();
    runs.length = 0;
    await expect.poll(() => runs.length).toBeGreaterThan(5);
    expect(new Set(runs)).toEqual(new Set([1 - leading]));
  });

  test('is fenced out once replaced, though it has not heard of it', async () => {
    const { leader, get } = await start(await postgres.createDatabase(), true);
    await get(Database).leadership.updateMany({
      data: { replicaId: 'successor', expiresAt: new Date(Date.now() + 3_600_000) },
    });
    let ran = false;
    await expect(leader.fenced(async () => (ran = true))).rejects.toThrow(NotLeaderError);
    expect(ran).toBe(false);
  });

  test('has no successor until its fenced work ends, and may renew meanwhile', async () => {
    const databaseUrl = await postgres.createDatabase();
    const [first, second] = [await start(databaseUrl, true), await start(databaseUrl, true)];
    const leading = async () => (await second.get(Database).leadership.findFirst())!;
    const { leader } = first.leader.isLeader ? first : second;
    const other = leader === first.leader ? second.leader : first.leader;

    await leader.fenced(async (tx) => {
      const before = await leading();
      const busy = () => tx.$executeRaw`SELECT pg_sleep(0.05)`;
      await expect
        .poll(async () => (await busy(), (await leading()).expiresAt > before.expiresAt))
        .toBe(true);
      await leader['election'].stop();
      await tx.$executeRaw`SELECT pg_sleep(1.5)`;
      expect((await leading()).replicaId).toBe(before.replicaId);
      expect(other.isLeader).toBe(false);
    });
    await expect.poll(() => other.isLeader).toBe(true);
  });
});
