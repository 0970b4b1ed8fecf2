import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { ServiceStatus } from '@spillway/contracts';
import { protect } from '@spillway/sdk/express';
import { spawnApi, startRedis } from '@spillway/testbed';
import express from 'express';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { call, forThisTest, instanceOf, save } from './rig';

let api, redis;
beforeAll(async () => {
  redis = await startRedis();
  api = await spawnApi({ env: { REDIS_URL: redis.url } });
});
afterAll(async () => {
  await api?.close();
  await redis?.close();
});

const statusOf = (service: string) => call<ServiceStatus>(api, service, 'status');

test('a scan of paths makes a few resources, and rules still apply to it', async () => {
  const rule = { name: 'users', kind: 'rate', per: '30d', scope: 'instance' } as const;
  await save(api, 'site', { rules: [{ ...rule, match: { path: '/user/*' }, limit: 500 }] });
  const instance = await forThisTest(instanceOf(api, 'site'));
  await expect.poll(() => instance.status().revision).toBe(1);
  const server = express()
    .use(protect(instance))
    .get('/user/:id', ({ params }, response) => response.sendStatus(+params.id <= 12 ? 200 : 404))
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const answers: Record<number, number> = {};
  for (let id = 1; id <= 200; id++) {
    const paths = [`/user/${id}`, `/user/${id}/photo-${id}`, `/user/x/${id}`, `/backup-${id}.zip`];
    for (const response of await Promise.all(paths.map((path) => fetch(origin + path)))) {
      answers[response.status] = (answers[response.status] ?? 0) + 1;
      await response.arrayBuffer();
    }
  }
  expect(answers).toEqual({ 200: 12, 404: 688, 429: 100 });

  await expect
    .poll(() => call(api, 'site', 'metrics?range=5m'))
    .toMatchObject({ summary: { admitted: 700, refused: 100 } });
  const { resources } = await statusOf('site');
  expect(resources.map(({ resource }) => resource).sort()).toEqual([
    'GET (unmatched)',
    'GET /user/*',
    'GET /user/:id',
  ]);
});

test('one-time keys leave the instance and Redis when idle, and a refused key stays', async () => {
  const KEYS = 3_000;
  // One unit comes back each second, so a one-time key is soon idle and a drained one is not.
  const rule = { kind: 'rate', by: ['user'], limit: 3_600, per: '1h' } as const;
  const scopes = ['instance', 'cluster'] as const;
  await save(api, 'login', {
    rules: scopes.map((scope) => ({ ...rule, name: scope, scope, match: { resource: scope } })),
  });
  const options = { maxKeys: KEYS / 3, storeDeadlineMs: 20_000 };
  const instance = await forThisTest(instanceOf(api, 'login', options));
  await expect.poll(() => instance.status().revision).toBe(1);
  const greedy = () =>
    Promise.all(
      scopes.map(async (scope) => {
        return (await instance.check(scope, { user: 'greedy' }, { cost: 3_600 })).allowed;
      }),
    );
  expect(await greedy()).toEqual([true, true]);
  expect(await greedy()).toEqual([false, false]);

  for (let first = 0; first < KEYS; first += 250) {
    const users = Array.from({ length: 250 }, (_, index) => `once-${first + index}`);
    const decisions = await Promise.all(
      users.flatMap((user) => scopes.map((scope) => instance.check(scope, { user }))),
    );
    expect(decisions.filter(({ allowed }) => !allowed)).toEqual([]);
  }

  const expired = async () => /expired_keys:(\d+)/.exec(await redis.command('INFO', 'stats'))![1];
  await expect.poll(async () => Number(await expired())).toBeGreaterThanOrEqual(KEYS);
  await expect
    .poll(async () => String(await redis.command('KEYS', 'spillway:count:*')).trim())
    .toMatch(/^spillway:count:default\/login:\w+:greedy$/);
  await expect
    .poll(async () => (await statusOf('login')).rules.map(({ rule, keys }) => [rule, keys]).sort())
    .toEqual([
      ['cluster', 0],
      ['instance', 1],
    ]);
  expect(await greedy()).toEqual([false, false]);
});
