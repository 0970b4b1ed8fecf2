import { join } from 'node:path';
import { spawnApi, startPostgres, workspaceRoot } from '@spillway/testbed';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { attempt } from '../../test/run';
import { call, forThisTest, instanceOf, save } from '../control-plane/rig';

const sla = { template: 'core', dailyQps: 100, peakQps: 100, overrides: { breachFor: '1s' } };
const presets = [{ name: 'light', level: 1 }];

let api;
beforeAll(async () => {
  const postgres = await startPostgres();
  api = await spawnApi({ env: { DATABASE_URL: postgres.url } });
  await save(api, 'orders', { sla, presets });
  await save(api, 'cart', { sla: { ...sla, mode: 'shadow' }, presets });
  await save(api, 'mail', {});
  return () => api.close().then(() => postgres.close());
});

test('sla check fails for services that have declared nothing', async () => {
  const check = async (...args) => {
    const command = [join(workspaceRoot(), 'dist/cli.js'), 'sla', 'check', ...args];
    const env = { SPILLWAY_URL: api.url, SPILLWAY_TOKEN: api.adminToken };
    const { code, output } = await attempt(process.execPath, command, undefined, env);
    return { code, output };
  };
  const [all, named, typo] = await Promise.all([
    check(),
    check('orders', 'cart', '--json'),
    check('--environment', 'prodution'),
  ]);
  expect(all).toEqual({ code: 1, output: expect.stringContaining('mail    no SLA') });
  expect(all.output).toContain('cart    core, version 1, in shadow: no data');
  expect([named.code, JSON.parse(named.output).undeclared]).toEqual([0, []]);
  expect(typo).toEqual({ code: 1, output: expect.stringContaining('prodution has no services') });
});

test('a breach activates the preset, but not in shadow', async () => {
  const instances = await Promise.all(
    ['orders', 'cart'].map((service) => forThisTest(instanceOf(api, service))),
  );
  const traffic = setInterval(async () => {
    for (const instance of instances) (await instance.enter('work')).settle('failure');
  }, 50);
  onTestFinished(() => clearInterval(traffic));
  await expect.poll(() => instances[0].status().level, { timeout: 40_000 }).toBe(1);
  expect((await call(api, 'orders', 'degradation')).active).toMatchObject({
    reason: 'Error rate above 0.72% for 1s',
  });
  expect(await call(api, 'cart', 'degradation')).toMatchObject({ active: null, triggers: [] });
  expect((await call(api, 'cart', 'sla')).standing).toMatchObject({ state: 'missed' });
}, 60_000);
