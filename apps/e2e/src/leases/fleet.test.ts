import { fork } from 'node:child_process';
import { once } from 'node:events';
import { spawnApi, startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const LIMIT = 5_000;
const SLACK_MS = 250;
const WORKER = new URL('../../test/lease-worker.js', import.meta.url);

const busy = { kind: 'rate', limit: LIMIT, per: '1s' };
const rules = [
  ...['even-over', 'even-under', 'skewed-over', 'skewed-under'].map((name) => ({ name, ...busy })),
  { name: 'five', kind: 'rate', limit: 5, per: '1h' },
  { name: 'slots', kind: 'concurrency', limit: 4 },
].map((rule) => ({ ...rule, scope: 'cluster', match: { resource: rule.name } }));

const nowMs = () => Number(process.hrtime.bigint() / 1_000n) / 1_000;
let redis, api, workers;

async function ask(worker, job, input = {}) {
  worker.send({ job, ...input });
  return (await once(worker, 'message'))[0].result;
}

/** Half of the eight go through their WebSocket and half straight to Redis. */
beforeAll(async () => {
  redis = await startRedis();
  api = await spawnApi({ env: { REDIS_URL: redis.url } });
  const saved = await fetch(`${api.url}/api/v1/environments/default/services/orders/policy`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${api.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ rules }),
  });
  expect(saved.status).toBe(200);
  // Eleven processes on two busy cores miss 50 ms at times, and an outage suspends the bound.
  const options = {
    url: api.url,
    token: api.adminToken,
    service: 'orders',
    storeDeadlineMs: 10_000,
  };
  workers = Array.from({ length: 8 }, (_, index) =>
    fork(WORKER, [JSON.stringify({ ...options, redis: index % 2 ? redis.url : undefined })], {
      execArgv: [],
    }),
  );
  await Promise.all(workers.map((worker) => ask(worker, 'ready')));
});

afterAll(async () => {
  workers?.forEach((worker) => worker.kill('SIGKILL'));
  await api?.close();
  await redis?.close();
});

/** Each script of a lease reads its keys with one MGET. */
async function storeCalls() {
  return Number(
    /cmdstat_mget:calls=(\d+)/.exec(await redis.command('INFO', 'commandstats'))?.[1] ?? 0,
  );
}

async function offer(resource, shares, load, spanMs) {
  const before = await storeCalls();
  const counts = shares.map((share) => Math.round((share * load * LIMIT * spanMs) / 1_000));
  const startMs = nowMs() + 200;
  const admitted = await Promise.all(
    counts.map((calls, index) =>
      ask(workers[index], 'offer', { resource, calls, startMs, spanMs }),
    ),
  );
  const offered = counts.reduce((a, b) => a + b);
  return {
    admitted: admitted.flat(),
    offered,
    calls: (await storeCalls()) - before,
    endMs: startMs + spanMs,
  };
}

/** The most that any span admitted beyond rate × its length, of the calls decided wholly inside it. */
function largestBurst(admitted) {
  const byEnd = admitted.toSorted((a, b) => a[1] - b[1]);
  const [from, to] = [0, 1].map((end) => Float64Array.from(byEnd, (moments) => moments[end]));
  const ratePerMs = LIMIT / 1_000;
  let largest = 0;
  for (let startMs = from[0] - 100; startMs < to.at(-1); startMs += 10) {
    for (let i = 0, count = 0; i < to.length; i++) {
      if (from[i] >= startMs) largest = Math.max(largest, ++count - (to[i] - startMs) * ratePerMs);
    }
  }
  return largest;
}

describe.each([
  ['even', Array(8).fill(1 / 8)],
  ['skewed', [0.9, ...Array(7).fill(0.1 / 7)]],
])('8 processes under %s load', (name, shares) => {
  it('hold the bound at twice the limit, and use it with few store calls', async ({ annotate }) => {
    const { admitted, offered, calls, endMs } = await offer(`${name}-over`, shares, 2, 10_000);
    // The allowance runs from the first call, which a busy machine makes late.
    const firstMs = admitted.reduce((first, [fromMs]) => Math.min(first, fromMs), Infinity);
    const use = admitted.length / (LIMIT + (LIMIT * (endMs - firstMs)) / 1_000);
    const burst = largestBurst(admitted);
    await annotate(`use ${use}, ${offered / calls} decisions a call, largest burst ${burst}`);
    expect(burst).toBeLessThanOrEqual(LIMIT + (LIMIT * SLACK_MS) / 1_000);
    expect(use).toBeGreaterThanOrEqual(0.98);
    expect(calls).toBeGreaterThan(0);
    expect(offered / calls).toBeGreaterThanOrEqual(50);
  });

  it('refuse under 0.1 percent at four fifths of the limit', async ({ annotate }) => {
    const { admitted, offered, calls } = await offer(`${name}-under`, shares, 0.8, 4_000);
    await annotate(`${offered - admitted.length} of ${offered} refused, ${offered / calls} a call`);
    expect(1 - admitted.length / offered).toBeLessThan(0.001);
  });
});

it('passes 5 of 1,000 parallel calls from 8 processes', async () => {
  const input = { resource: 'five', calls: 125, startMs: nowMs() + 200, spanMs: 0 };
  const admitted = await Promise.all(workers.map((worker) => ask(worker, 'offer', input)));
  expect(admitted.flat()).toHaveLength(5);
});

it('gets back the slots of a killed process when its lease ends', async () => {
  const hold = (index, calls) => ask(workers[index], 'hold', { resource: 'slots', calls });
  expect([await hold(2, 1), await hold(0, 9)]).toEqual([1, 3]);
  workers[0].kill('SIGKILL');
  expect(await hold(1, 9)).toBe(0);
  let held = 0;
  await expect.poll(async () => (held += await hold(1, 9)), { interval: 250 }).toBeGreaterThan(0);
  // The slot of the living process was renewed meanwhile.
  expect(held).toBe(3);
});
