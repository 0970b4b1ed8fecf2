import { ALGORITHMS, counterReplySchema, counterRequestSchema } from '@spillway/contracts';
import { ManualClock } from '@spillway/engine';
import { startRedis } from '@spillway/testbed';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connectRedis, MemoryStore, RedisStore } from '.';

const HOUR = 3_600_000;
let server, client;
let services = 0;
beforeAll(async () => {
  server = await startRedis();
  client = await connectRedis(server.url);
});
afterAll(() => (client.disconnect(), server.close()));

const inRedis = (nowMs, service = `s${services++}`) =>
  new RedisStore(client, { environment: 'default', service }, nowMs);

const target = (algorithm, limit, perMs = 1_000) =>
  ({ counter: 'c', key: 'k', algorithm, limit, perMs, capacity: limit }) as const;
const take = (target, need = 1, want = need, aheadMs = 0) =>
  ({ op: 'take', ...target, need, want, aheadMs }) as const;
const hold = (holder, held, want, limit = 3) => ({
  op: 'hold',
  ...target('concurrency', limit, 0),
  ...{ holder, least: held, most: held, need: Math.min(1, want), want },
});

const step = fc.record({
  op: fc.constantFrom('take', 'take', 'take', 'take', 'take', 'give', 'give', 'peek', 'reset'),
  key: fc.constantFrom('a', 'a', 'a', '{b}'),
  limit: fc.constantFrom(20, 20, 20, 20, 0, 1, 2, 7, 5_000),
  burst: fc.constantFrom(undefined, undefined, 3, 40),
  need: fc.constantFrom(1, 1, 1, 0, 0.25, 2.5, 6),
  more: fc.constantFrom(0, 0, 3, 50),
  aheadMs: fc.constantFrom(0, 0, 75),
  pick: fc.nat(2),
});
const timeline = fc.array(
  fc.tuple(fc.oneof(fc.nat(40), fc.nat(5_000)), fc.array(step, { minLength: 1, maxLength: 4 })),
  { minLength: 10, maxLength: 30 },
);

it.each([...ALGORITHMS, 'concurrency'])('%s: memory and Redis agree', async (algorithm) => {
  const slots = algorithm === 'concurrency';
  const periods = slots ? fc.constant(0) : fc.constantFrom(10, 1_000, 1_000, 366 * 24 * HOUR);
  const property = fc.asyncProperty(periods, timeline, async (perMs, batches) => {
    const clock = new ManualClock(0);
    // Each store forgets an idle leaky bucket's schedule in its own time, so here neither does.
    const unswept = { now: () => clock.now(), wall: () => clock.wall(), after: () => ({}) };
    const [memory, redis] = [new MemoryStore({ clock: unswept }), inRedis(() => clock.now())];
    const debits = [];
    const word = ({ op, key, limit, burst, need, more, aheadMs, pick }) => {
      const capacity = (algorithm === 'token-bucket' && limit > 0 && burst) || limit;
      const base = { ...target(algorithm, limit, perMs), key, capacity };
      if (op === 'peek' || op === 'reset') return { op, ...base };
      const asked = { need, want: need + more };
      if (slots) return { ...hold(pick, pick, 0), ...base, most: pick + (burst ?? 0), ...asked };
      const debit = op === 'give' && debits.splice(-1 - pick, 1)[0];
      return debit ? { ...base, op, ...debit } : { ...base, op: 'take', ...asked, aheadMs };
    };
    for (const [eighths, steps] of batches) {
      clock.advance(slots ? eighths : eighths / 8);
      const requests = steps.map((each) => counterRequestSchema.parse(word(each)));
      const [expected, actual] = [await memory.exchange(requests), await redis.exchange(requests)];
      expected.forEach(({ granted, remaining, waitMs, atMs }, index) => {
        const { op, key } = requests[index];
        const reply = counterReplySchema.parse(actual[index]);
        expect(reply).toMatchObject({ remaining, atMs });
        expect(reply.granted).toBeCloseTo(granted, 3);
        expect(Math.abs(reply.waitMs - waitMs)).toBeLessThan(0.01 + waitMs * 1e-9);
        if (op === 'take' && granted > 0) debits.push({ key, units: granted, atMs });
      });
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 100, endOnFailure: true });
});

describe.each(['memory', 'Redis'])('in %s', (kind) => {
  function rig() {
    const clock = new ManualClock(0);
    const store = kind === 'Redis' ? inRedis(() => clock.now()) : new MemoryStore({ clock });
    const granted = async (...requests) => (await store.exchange(requests)).map((r) => r.granted);
    return { clock, store, granted };
  }

  it('grants what there is of a lease, and nothing below the need', async () => {
    const bucket = target('token-bucket', 10);
    const asks = [take(bucket, 1, 7), take(bucket, 4, 7), take(bucket, 1, 7), take(bucket)];
    expect(await rig().granted(...asks)).toEqual([7, 0, 3, 0]);
  });

  it('books a leaky bucket only as far ahead as asked', async () => {
    const paced = target('leaky-bucket', 1_000);
    const asks = [
      take(paced, 1, 30, 50),
      take(paced),
      take(paced, 1, 30, 50),
      take(paced, 1, 9, 50),
    ];
    expect(await rig().granted(...asks)).toEqual([30, 0, 21, 0]);
  });

  it('gives nothing back into a later window', async () => {
    const { clock, granted } = rig();
    const window = target('fixed-window', 5);
    await granted(take(window, 5));
    clock.advance(1_000);
    const late = { op: 'give', ...window, units: 5, atMs: 0 };
    expect(await granted(take(window, 5), late, take(window))).toEqual([5, 0, 0]);
  });

  it('frees slots 10 s after their last renewal', async () => {
    const { clock, granted } = rig();
    expect(await granted(hold(1, 0, 2), hold(2, 0, 2))).toEqual([2, 1]);
    clock.advance(9_999);
    expect(await granted(hold(2, 1, 0), hold(3, 0, 3))).toEqual([0, 0]);
    clock.advance(1);
    expect(await granted(hold(3, 0, 3))).toEqual([2]);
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

it('keeps counters apart, however their names and keys run together', async () => {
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
