import { ALGORITHMS } from '@spillway/contracts';
import { ManualClock } from '@spillway/engine';
import { startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connectRedis, MemoryStore, RedisStore, storeChecks } from '.';
import { hold, HOUR_MS as HOUR, take, target } from './conformance/requests';

let server, client;
let services = 0;
beforeAll(async () => {
  server = await startRedis();
  client = await connectRedis(server.url);
});
afterAll(() => (client.disconnect(), server.close()));

const inRedis = (nowMs, service = `s${services++}`) =>
  new RedisStore(client, { environment: 'default', service }, nowMs);

const inMemory = (now) =>
  new MemoryStore({ clock: { now, wall: now, after: () => ({ cancel() {} }) } });

describe.each([
  ['memory', inMemory],
  ['Redis', inRedis],
])('in %s', (_kind, make) => {
  for (const { name, run } of storeChecks(make)) it(name, run);
});

it.each([
  ['ignores refunds', 'token-bucket: answers', (r) => (r.op === 'give' ? { ...r, units: 0 } : r)],
  [
    'joins names with a colon',
    'keeps counters apart',
    (r) => ({ ...r, counter: 'all', key: `${r.counter}:${r.key}` }),
  ],
  [
    'is off by one',
    'grants 5 of 200',
    (r) => ({ ...r, limit: r.limit + 1, capacity: r.capacity + 1 }),
  ],
])('the suite fails a store that %s', async (_fault, check, twist) => {
  const checks = storeChecks((now) => {
    const store = inMemory(now);
    return { exchange: (requests) => store.exchange(requests.map(twist)) };
  });
  await expect(checks.find(({ name }) => name.startsWith(check)).run()).rejects.toMatchObject({
    code: 'ERR_ASSERTION',
  });
});

it.each([...ALGORITHMS, 'concurrency'])('%s: a clock set back locks nobody out', async (name) => {
  let nowMs = 2 * HOUR;
  const store = inRedis(() => nowMs);
  const slots = name === 'concurrency';
  const ask = async (holder) =>
    (await store.exchange([slots ? hold(holder, 0, 1, 1) : take(target(name, 1))]))[0].granted;
  expect(await ask(1)).toBe(1);
  nowMs -= HOUR;
  expect(await ask(2)).toBe(name === 'fixed-window' ? 1 : 0);
  nowMs += slots ? 10_000 : 1_000;
  expect(await ask(2)).toBe(1);
});

it('gives every Redis key an expiry that outlasts its spending', async () => {
  const store = inRedis(undefined, 'expiry');
  const perMs = 30 * 24 * HOUR;
  await store.exchange([...ALGORITHMS.map((name) => take(target(name, 1, perMs))), hold(1, 0, 1)]);
  const keys = await client.keys('*/expiry:*');
  const lives = await Promise.all(keys.map((key) => client.pttl(key)));
  expect(lives.filter((ms) => ms > 0 && ms < 2 * perMs + 5_000)).toHaveLength(5);
  expect(lives.filter((ms) => ms > perMs - 60_000).length).toBeGreaterThanOrEqual(3);
  for (const key of await client.keys('*')) expect(await client.pttl(key)).not.toBe(-1);
});

it('keeps services apart, however their names run together', async () => {
  const one = target('token-bucket', 1, HOUR);
  const asks = [
    take({ ...one, counter: 'a:b', key: 'c' }),
    take({ ...one, counter: 'a', key: 'b:c' }),
  ];
  for (const service of ['a', 'a.b']) {
    expect(await inRedis(undefined, service).exchange(asks)).toMatchObject([
      { granted: 1 },
      { granted: 1 },
    ]);
  }
});

it('forgets recovered keys and their counters in memory', async () => {
  const clock = new ManualClock();
  const store = new MemoryStore({ clock });
  await store.exchange([...ALGORITHMS.map((name) => take(target(name, 1))), hold(1, 0, 1)]);
  expect(store.size).toBe(5);
  clock.advance(11_000);
  expect(store.size).toBe(0);
});
