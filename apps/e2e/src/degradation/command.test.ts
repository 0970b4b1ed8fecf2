import { join } from 'node:path';
import { spawnApi, startPostgres, workspaceRoot } from '@spillway/testbed';
import { beforeAll, expect, test } from 'vitest';
import { attempt } from '../../test/run';
import { call, forThisTest, instanceOf, save } from '../control-plane/rig';

const policy = {
  features: { extras: true },
  presets: [
    { name: 'light', level: 1, features: { extras: false }, except: { tier: 'vip' } },
    { name: 'heavy', level: 2, readOnly: true },
  ],
};

let api;
beforeAll(async () => {
  const postgres = await startPostgres();
  api = await spawnApi({ env: { DATABASE_URL: postgres.url } });
  for (const service of ['orders', 'cart']) await save(api, service, policy);
  return () => api.close().then(() => postgres.close());
});

const spillway = (line, env = {}) =>
  attempt(process.execPath, [join(workspaceRoot(), 'dist/cli.js'), ...line.split(' ')], undefined, {
    SPILLWAY_URL: api.url,
    SPILLWAY_TOKEN: api.adminToken,
    ...env,
  });
const active = async (service) => (await call(api, service, 'degradation')).active;

test('a dry run says what would happen, and changes nothing', async () => {
  const { code, output } = await spillway('degrade orders --preset heavy --dry-run');
  expect([code, ...output.trim().split('\n')]).toEqual([
    0,
    'orders in default: level 0 → 2',
    '  light (level 1)',
    '    sets feature extras to false',
    '    spares requests where tier is vip',
    '  heavy (level 2)',
    '    refuses writes',
    'Dry run: nothing was changed.',
  ]);
  expect(await active('orders')).toBeNull();
});

test('degrades and recovers many services', async () => {
  const { output } = await spillway('degrade orders cart --level 3 --reason sale --for 1h --json');
  expect(JSON.parse(output).services).toMatchObject([{ to: 2 }, { service: 'cart', to: 2 }]);
  expect(await active('cart')).toMatchObject({ reason: 'sale', expiresAtMs: expect.any(Number) });
  expect((await spillway('recover orders cart')).code).toBe(0);
  expect([await active('orders'), await active('cart')]).toEqual([null, null]);
});

test.each([
  ['degrade orders --preset lite --reason x', {}, 1, 'light (level 1)'],
  ['degrade orders --level 1', {}, 1, '--reason'],
  ['degrade orders --level 1 --reason x --for 10', {}, 1, 'ambiguous'],
  ['recover ordres', {}, 1, 'ordres has no policy'],
  ['recover orders', { SPILLWAY_URL: '' }, 1, 'set SPILLWAY_URL'],
  ['recover orders', { SPILLWAY_TOKEN: 'wrong' }, 2, 'error:'],
])('"%s" with %j ends with %i', async (line, env, code, cause) => {
  expect(await spillway(line, env)).toEqual({ code, output: expect.stringContaining(cause) });
});

// Last, since it ends the server.
test('an expiry takes effect while the API is down', async () => {
  const instance = await forThisTest(instanceOf(api, 'orders'));
  await expect.poll(() => instance.feature('extras')).toBe(true);
  const killed = new Promise((resolve) =>
    instance.on('snapshot', async () => {
      const { level } = instance.status();
      await api.kill('SIGKILL');
      resolve(level);
    }),
  );
  const body = { preset: 'light', reason: 'test', for: '3s' };
  await call(api, 'orders', 'degradation', body).catch(() => 'killed before it could answer');
  expect(await killed).toBe(1);
  await expect.poll(() => instance.status()).toMatchObject({ level: 0, connected: false });
  expect(instance.feature('extras')).toBe(true);
  expect((await spillway('recover orders')).code).toBe(3);
});
