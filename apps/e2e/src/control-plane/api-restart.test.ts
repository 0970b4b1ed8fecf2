import { setTimeout as sleep } from 'node:timers/promises';
import { spawnApi, startPostgres, startRedis } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { admittedOnRecord, call, forThisTest, instanceOf, limitOf, save } from './rig';

const INSTANCES = 1_000;
const PATIENTLY = { timeout: 60_000, interval: 200 };

test('the API restarts under 1,000 instances: they return spread out, and count once', async () => {
  const [postgres, redis] = await Promise.all([
    forThisTest(startPostgres()),
    forThisTest(startRedis()),
  ]);
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const api = await forThisTest(spawnApi({ env }));
  await save(api, 'orders', limitOf(100));
  const fleet = Array.from({ length: INSTANCES }, () => instanceOf(api, 'orders'));
  onTestFinished(async () => void (await Promise.all(fleet.map((instance) => instance.close()))));
  const onRevision = (revision: number) =>
    fleet.filter((instance) => instance.status().revision === revision).length;
  const callEach = () => fleet.forEach((instance) => instance.check('checkout'));
  await expect.poll(() => onRevision(1), PATIENTLY).toBe(INSTANCES);

  // These reports are on record, yet too recent for the instances to know: they will be sent again.
  callEach();
  await expect.poll(() => admittedOnRecord(api, 'orders'), PATIENTLY).toBe(INSTANCES);
  const returnedAtMs: number[] = [];
  for (const instance of fleet) {
    instance.on('connection', ({ connected }) => connected && returnedAtMs.push(performance.now()));
  }
  await api.kill('SIGKILL');
  callEach();

  const restarted = await forThisTest(spawnApi({ env, port: api.port }));
  await save(restarted, 'orders', limitOf(200));
  await expect.poll(() => onRevision(2), PATIENTLY).toBe(INSTANCES);
  const perTenthOfSecond = new Map<number, number>();
  for (const atMs of returnedAtMs) {
    const tenth = Math.floor(atMs / 100);
    perTenthOfSecond.set(tenth, (perTenthOfSecond.get(tenth) ?? 0) + 1);
  }
  expect(Math.max(...perTenthOfSecond.values())).toBeLessThan(INSTANCES / 2);

  callEach();
  const admitted = () => admittedOnRecord(restarted, 'orders');
  await expect.poll(admitted, PATIENTLY).toBeGreaterThanOrEqual(3 * INSTANCES);
  await sleep(1_500);
  expect(await admitted()).toBe(3 * INSTANCES);
  await expect
    .poll(() => call(restarted, 'orders', 'status'), PATIENTLY)
    .toMatchObject({ instances: INSTANCES, instancesCurrent: INSTANCES });
}, 180_000);
