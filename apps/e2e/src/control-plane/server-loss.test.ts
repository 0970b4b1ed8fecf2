import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy } from '@spillway/contracts';
import type { Spillway } from '@spillway/sdk';
import { spawnApi, startPostgres, startRedisSentinel } from '@spillway/testbed';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startBalancer } from './balancer';
import { call, forThisTest, instanceOf, save } from './rig';

const DEADLINE_MS = 50;
const PATIENTLY = { timeout: 40_000, interval: 100 };

/** Roomy limits of each shared kind for the load, and `scarce`, which only a shared store can hold. */
function policyWith(limit: number): Policy {
  const roomy = { match: { resource: 'checkout' }, scope: 'cluster', limit } as const;
  return {
    rules: [
      { name: 'leased', kind: 'rate', per: '1s', ...roomy },
      { name: 'exact', kind: 'rate', per: '1s', by: ['user'], exact: true, ...roomy },
      { name: 'slots', kind: 'concurrency', ...roomy },
      {
        name: 'scarce',
        kind: 'rate',
        match: { resource: 'scarce' },
        by: ['user'],
        limit: 5,
        per: '1h',
        scope: 'cluster',
        exact: true,
      },
    ],
  };
}

/**
 * Keeps calls going on each instance until stopped. A call is late if it outlasts a chain of timers
 * that starts with it: a deadline for each of three rules and as much again. A busy machine delays
 * the chain as it delays the call, so only waiting for a server can lose that race.
 */
function startLoad(fleet: Spillway[]) {
  const seen = { calls: 0, late: 0, errors: [] as string[] };
  const endAtMs = performance.now() + 170_000;
  let running = true;
  const caller = async (instance: Spillway, user: number) => {
    while (running && performance.now() < endAtMs) {
      let timer: NodeJS.Timeout | undefined;
      const wait = (deadlines: number) => {
        if (deadlines === 0) seen.late++;
        else timer = setTimeout(wait, DEADLINE_MS, deadlines - 1);
      };
      wait(6);
      await instance
        .guard('checkout', () => seen.calls++, { attributes: { user }, direction: 'inbound' })
        .catch((error) => seen.errors.push(String(error)));
      clearTimeout(timer);
      await sleep(10);
    }
  };
  const callers = fleet.flatMap((instance) => [1, 2, 3].map((user) => caller(instance, user)));
  const stop = async () => {
    running = false;
    await Promise.all(callers);
    return seen;
  };
  return { seen, stop };
}

test('under load, losing a replica, Postgres and the Redis master costs no error and no wait', async () => {
  const [postgres, redis] = await Promise.all([
    forThisTest(startPostgres()),
    forThisTest(startRedisSentinel()),
  ]);
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const [doomed, api] = await Promise.all([
    forThisTest(spawnApi({ env })),
    forThisTest(spawnApi({ env })),
  ]);
  const { url } = await forThisTest(startBalancer([doomed.port, api.port]));
  const fleet = await Promise.all(
    [undefined, undefined, redis.url, redis.url].map((redis) =>
      forThisTest(instanceOf(api, 'orders', { url, redis })),
    ),
  );

  let limit = 1_000_000;
  /** A save reaches everyone, the fleet is whole on screen, and a limit of 5 admits 5 in all. */
  async function expectHealthy() {
    const { revision } = await vi.waitFor(
      () => save(api, 'orders', policyWith(++limit)),
      PATIENTLY,
    );
    await expect
      .poll(() => call(api, 'orders', 'status'), PATIENTLY)
      .toMatchObject({ revision, instances: 4, instancesCurrent: 4 });
    await expect
      .poll(async () => {
        const user = crypto.randomUUID();
        let admitted = 0;
        for (const instance of [...fleet, ...fleet, ...fleet]) {
          if ((await instance.check('scarce', { user })).allowed) admitted++;
        }
        return admitted;
      }, PATIENTLY)
      .toBe(5);
  }
  await expectHealthy();

  const load = startLoad(fleet);
  onTestFinished(async () => void (await load.stop()));
  const underLoad = () =>
    expect.poll(() => load.seen.calls, PATIENTLY).toBeGreaterThan(load.seen.calls + 500);

  await underLoad();
  // Frozen first: a killed process closes its sockets, so nobody would be left waiting for it.
  await doomed.kill('SIGSTOP');
  await underLoad();
  await doomed.kill('SIGKILL');
  await underLoad();
  await expectHealthy();

  await postgres.stop();
  await underLoad();
  expect(fleet.map((instance) => instance.status().connected)).not.toContain(false);
  await postgres.start();
  await expectHealthy();

  await redis.killMaster();
  await underLoad();
  await redis.failedOver();
  await expectHealthy();

  expect(await load.stop()).toMatchObject({ late: 0, errors: [] });
}, 180_000);
