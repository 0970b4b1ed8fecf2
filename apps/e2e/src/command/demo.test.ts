import type { Instance, Policy, ServiceStatus, TimelinePage, Token } from '@spillway/contracts';
import { freePort, preparedDataDir } from '@spillway/testbed';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spawnDemo, type RunningDemo } from '../running-demo';

const SHOP = '/environments/default/services/shop';
const dataDir = await preparedDataDir();
let demo: RunningDemo;

// The tests tell one story, in order. The database named here does not exist, and must go unused.
beforeAll(async () => {
  const env = { DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/real` };
  demo = await spawnDemo({ dataDir, env });
});
afterAll(() => demo.close());

const status = () => demo.api<ServiceStatus>('GET', `${SHOP}/status`);
const checkout = async () => (await fetch(`${demo.shops[0]}/checkout`, { method: 'POST' })).json();
const answering = async () => {
  const results = await Promise.allSettled([demo.url, ...demo.shops].map((url) => fetch(url)));
  return results.filter((result) => result.status === 'fulfilled').length;
};

test('three instances enforce the seeded policy and report their traffic', async () => {
  await expect
    .poll(async () => (await status()).resources.map(({ resource }) => resource))
    .toEqual(expect.arrayContaining(['GET /products', 'GET /products/:id', 'payments']));
  const instances = await demo.api<Instance[]>('GET', `${SHOP}/instances`);
  expect(instances.map(({ name }) => name).sort()).toEqual(['shop-1', 'shop-2', 'shop-3']);
  for (const shop of demo.shops) expect((await fetch(`${shop}/admin/users`)).status).toBe(403);
});

test('failing payments open the breaker and queue orders, and it closes when they heal', async () => {
  await demo.setPayments('failing');
  await expect.poll(async () => (await status()).breakers[0]?.closed).toBe(0);
  expect(await checkout()).toEqual({ payment: 'queued' });
  await demo.setPayments('healthy');
  await expect.poll(async () => (await status()).breakers[0]?.closed).toBe(3);
  expect(await checkout()).toEqual({ payment: 'paid' });
});

test('level 1 takes recommendations from all but VIP users, and recovery restores them', async () => {
  const recommends = (tier: string) =>
    Promise.all(
      demo.shops.map(async (shop) => {
        const headers = { 'x-user': crypto.randomUUID(), 'x-tier': tier };
        return 'recommendations' in (await (await fetch(`${shop}/products/1`, { headers })).json());
      }),
    );
  await demo.api('PUT', `${SHOP}/degradation`, { preset: 'protect-core', reason: 'test' });
  await expect.poll(() => recommends('standard')).toEqual([false, false, false]);
  expect(await recommends('vip')).toEqual([true, true, true]);
  await demo.api('DELETE', `${SHOP}/degradation`);
  await expect.poll(() => recommends('standard')).toEqual([true, true, true]);
});

test('unaided, a slow shop is alerted on, degraded, and restored once', async () => {
  const policy = await demo.api<Policy>('GET', `${SHOP}/policy`);
  policy.sla!.overrides!.breachFor = '2s';
  policy.presets![0]!.recoverAfter = '6s';
  await demo.api('PUT', `${SHOP}/policy`, policy);
  const earlier = demo.output().length;
  const paged = () =>
    demo
      .output()
      .slice(earlier)
      .match(/(?<=webhook: ).*(P99|level).*/g);
  const story = async () => {
    const path = '/environments/default/timeline?service=shop&kinds=p99,level,change&limit=5';
    const { items } = await demo.api<TimelinePage>('GET', path);
    return items.map(({ type, actor, reason }) => [type, actor, reason]).reverse();
  };

  await demo.setRecommender('failing');
  // The recommender is still in trouble, so it is the preset that mends the P99.
  await expect
    .poll(paged, { timeout: 40_000 })
    .toContainEqual(expect.stringMatching(/resolved.*P99/));
  await demo.setRecommender('healthy');
  await expect.poll(() => paged()!.at(-1)).toContain('Recovered');

  expect(paged()!.slice(-4)).toEqual([
    '[firing] shop: P99 above its target of 1500ms for 2s',
    '[firing] shop: Degraded to level 1 (protect-core) until calm',
    '[resolved] shop: P99 above its target of 1500ms for 2s',
    '[resolved] shop: Recovered from level 1 (protect-core)',
  ]);
  expect(await story()).toEqual([
    ['policy.saved', 'SPILLWAY_ADMIN_TOKEN', null],
    ['alert.fired', 'Spillway', null],
    ['degradation.activated', 'Spillway', 'P99 above 1500ms for 2s'],
    ['alert.resolved', 'Spillway', 'Calm for 2s'],
    ['degradation.recovered', 'Spillway', 'Calm for 6s'],
  ]);
});

test('Ctrl-C ends every process, and the next run keeps edits', async () => {
  await demo.api('DELETE', `${SHOP}/rules/no-admin`);
  expect(await demo.kill('SIGINT')).toEqual({ code: 0, signal: null });
  expect(await answering()).toBe(0);

  demo = await spawnDemo({ dataDir });
  const { rules } = await demo.api<Policy>('GET', `${SHOP}/policy`);
  expect(rules!.map(({ name }) => name)).not.toContain('no-admin');
  expect(await demo.api<Token[]>('GET', '/tokens')).toHaveLength(1);
  expect(await demo.api('GET', '/webhooks')).toHaveLength(1);
});

test('killing the parent ends the shop too', async () => {
  expect(await answering()).toBe(4);
  // The instances share the parent's output, which closes only when the last of them has ended.
  await demo.kill('SIGKILL');
  expect(await answering()).toBe(0);
});
