import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres, startProxy, startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { hello } from '../../test/instance-socket';
import { admitted, holdClock, ref, report } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { RedisConnection } from '../redis/redis-connection';
import { Journal } from './archive/journal';
import { Rollups } from './archive/rollups';
import { Ingest } from './ingest';
import { Follower } from './log/follower';
import { MetricLog } from './log/metric-log';
import { Outbox } from './log/outbox';
import { Presence } from './presence/presence';
import { HOUR_MS, MINUTE_MS } from './series/time';

const BEAT_MS = 100;

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
beforeAll(async () => {
  [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
});
afterAll(() => Promise.all([postgres.close(), redis.close()]));

async function proxied(url: string) {
  const target = new URL(url);
  const proxy = await startProxy(Number(target.port));
  target.port = String(proxy.port);
  return { ...proxy, url: target.href };
}

/** A replica whose ways to Postgres and Redis can be cut. To the others, that is its death. */
async function startReplica() {
  const [toPostgres, toRedis] = await Promise.all([proxied(postgres.url), proxied(redis.url)]);
  const api = await startTestServer({
    databaseUrl: toPostgres.url,
    redisUrl: toRedis.url,
    intervalsMs: {
      presenceBeat: BEAT_MS,
      metricsJournal: 50,
      metricsRollup: 50,
      leaderLease: 1_000,
    },
  });
  let closing: Promise<unknown> | undefined;
  const close = () =>
    (closing ??= api.close().then(() => Promise.all([toPostgres.close(), toRedis.close()])));
  onTestFinished(async () => void (await close()));
  const get = async (service: string, path: string) =>
    (await api.call('GET', `${servicePath(service)}/${path}`)).body;
  return {
    api,
    toPostgres,
    toRedis,
    close,
    get,
    ingest: api.get(Ingest),
    presence: api.get(Presence),
    total: async (service: string, range = '15m') =>
      (await get(service, `metrics?range=${range}`)).summary.admitted,
    untilSent: () => expect.poll(() => api.get(Outbox).waiting.length, { interval: 5 }).toBe(0),
    untilCutOff: () => expect.poll(() => api.get(RedisConnection).client!.status).not.toBe('ready'),
  };
}

const startTwo = async () => [await startReplica(), await startReplica()] as const;
const join = (replica: { presence: Presence }, service: string, bootId: string) =>
  replica.presence.joined(ref(service), { ...hello(bootId), type: 'hello' });

test('every replica shows the whole fleet, a new one too, until a replica dies', async () => {
  const clock = holdClock();
  const [a, b] = await startTwo();
  const breaker = { rule: 'pay', resource: 'payments', held: false, opened: 0 };
  const open = report(0, clock.second(), {
    ...admitted(1),
    breakers: [{ ...breaker, state: 'open' }],
  });
  join(a, 'shop', 'one');
  join(b, 'shop', 'two');
  a.ingest.report(ref('shop'), 'one', open);
  b.ingest.report(ref('shop'), 'two', {
    ...report(0, clock.second(), admitted(10)),
    breakers: [{ ...breaker, state: 'closed' }],
  });
  const c = await startReplica();
  for (const replica of [a, b, c]) {
    await expect
      .poll(() => replica.get('shop', 'status'))
      .toMatchObject({
        instances: 2,
        openBreakers: 1,
        rates: { admittedPerS: 11 },
        breakers: [{ open: 1, closed: 1 }],
      });
  }

  a.toRedis.cut();
  await expect.poll(() => b.get('shop', 'status')).toMatchObject({ instances: 1, openBreakers: 0 });
  // The replica that lost Redis cannot tell who is dead, so its shares of limits must not grow.
  await sleep(5 * BEAT_MS);
  expect(a.presence.instanceCount(ref('shop'))).toBe(2);

  b.presence.left(ref('shop'), 'two');
  await expect.poll(() => c.get('shop', 'instances')).toEqual([]);
  a.toRedis.heal();
  for (const replica of [a, c]) {
    await expect.poll(() => replica.get('shop', 'instances')).toMatchObject([{ id: 'one' }]);
  }
});

test('an instance that moves, and its reports sent to both replicas, count once', async () => {
  const clock = holdClock();
  const [a, b] = await startTwo();
  join(a, 'moved', 'one');
  clock.advance(1);
  join(b, 'moved', 'one');
  for (let i = 0; i < 20; i++) {
    for (const replica of i < 15 ? [a, b] : [b]) {
      replica.ingest.report(ref('moved'), 'one', report(i, clock.second(20 - i), admitted(1)));
    }
  }
  a.presence.left(ref('moved'), 'one');
  for (const replica of [a, b]) await replica.ingest.flush().then(replica.untilSent);
  for (const replica of [a, b]) {
    await replica.api.get(Follower).catchUp();
    expect(await replica.total('moved')).toBe(20);
    await expect.poll(() => replica.presence.instanceCount(ref('moved'))).toBe(1);
  }
});

test('without Redis a replica shows its own reports, and shares them once it can', async () => {
  const clock = holdClock();
  const [a, b] = await startTwo();
  const log = a.api.get(MetricLog);
  const append = log.append.bind(log);
  vi.spyOn(log, 'append').mockImplementationOnce(async (parcel) => {
    await append(parcel);
    a.toRedis.cut();
    throw new Error('The reply was lost');
  });
  a.ingest.report(ref('outage'), 'one', report(0, clock.second(1), admitted(1)));
  await a.untilCutOff();
  a.ingest.report(ref('outage'), 'one', report(1, clock.second(), admitted(10)));
  expect(await a.total('outage')).toBe(11);

  a.toRedis.heal();
  await a.untilSent();
  await a.api.get(Follower).restore();
  for (const replica of [a, b]) {
    await replica.api.get(Follower).catchUp();
    expect(await replica.total('outage')).toBe(11);
  }

  a.toRedis.cut();
  await a.untilCutOff();
  a.ingest.report(ref('outage'), 'one', report(2, clock.second(), admitted(100)));
  await a.close();
  expect(await (await startReplica()).total('outage')).toBe(111);
});

test('each count is rolled up once while writers race and the leader dies', async () => {
  const clock = holdClock();
  const [leader, survivor] = await startTwo();
  const archive = async ({ api }: typeof leader) => {
    await api.get(Journal).write();
    await api.get(Rollups).write();
  };
  let sent = 0;
  for (let round = 0; round < 16; round++) {
    const alive = round <= 11 ? [leader, survivor] : [survivor];
    for (const [index, replica] of alive.entries()) {
      replica.ingest.report(
        ref('once'),
        `i${index}`,
        report(round, clock.second(), admitted(round + 1)),
      );
      sent += round + 1;
      await replica.ingest.flush().then(replica.untilSent);
    }
    clock.advance(MINUTE_MS);
    const writers = Promise.allSettled(alive.map(archive));
    if (round % 2 === 1 && round <= 11) {
      // Each time at another point of its transactions, and the last time for good.
      await sleep(3 * round);
      leader.toPostgres.cut();
      if (round === 11) leader.toRedis.cut();
      else leader.toPostgres.heal();
    }
    await writers;
  }
  clock.advance(HOUR_MS);
  await archive(survivor);
  expect(await survivor.total('once')).toBe(0);
  expect(await survivor.total('once', '6h')).toBe(sent);
  expect(await survivor.total('once', '30d')).toBe(sent);
});
