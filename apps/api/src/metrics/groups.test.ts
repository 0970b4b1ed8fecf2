import { histogramCount } from '@spillway/contracts';
import { Spillway } from '@spillway/sdk';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ref } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { History, merged } from './history';

const limit = { kind: 'rate', per: '30d', scope: 'cluster' };
const policy = {
  rules: [
    { ...limit, name: 'total', limit: 20, match: { resource: 'api' } },
    { ...limit, name: 'per-user', limit: 9, by: ['user'], match: { resource: 'other' } },
    { ...limit, name: 'untouched', limit: 9, match: { resource: 'third' } },
  ],
  experiments: [
    {
      name: 'strict',
      share: '25%',
      force: { treatment: { user: 'tess' }, control: { user: 'con' } },
      rules: { total: {}, 'per-user': { limit: 3 } },
    },
  ],
};

let api, spillway;
beforeAll(async () => {
  api = await startTestServer();
  await api.call('PUT', `${servicePath('orders')}/policy`, { body: policy });
  const options = { service: 'orders', cacheDir: false, storeDeadlineMs: 20_000 } as const;
  spillway = new Spillway({ url: api.url, token: api.adminToken, ...options });
});
afterAll(async () => {
  await spillway.close();
  await api.close();
});

const keys = (rule, action, body) =>
  api.call('POST', `${servicePath('orders')}/rules/${rule}/keys/${action}`, { body });

test("an instance's groups reach the history, and an operator sees each group's counter", async () => {
  await expect.poll(() => spillway.status().source).toBe('server');
  for (const user of [...Array(8).fill('tess'), 'con', 'con', undefined]) {
    (await spillway.enter('api', { user })).settle(user === 'con' ? 'failure' : 'success');
  }
  await spillway.close();
  const history = api.get(History);
  const groups = () => history.groups(ref('orders'), 'strict', 60_000);
  await expect.poll(async () => merged((await groups()).control).errors).toBe(2);
  const { direction, control, treatment } = await groups();
  expect([direction, merged(control), merged(treatment)]).toMatchObject([
    'inbound',
    { admitted: 2, refused: 0 },
    { admitted: 5, refused: 3, errors: 0, blamed: [['total', 3]] },
  ]);
  expect(histogramCount(merged(treatment).latency)).toBe(5);
  // Eight requests, three refusals and five latencies.
  const cohorts = history.cohorts(ref('orders'), 'strict', 'treatment', 'inbound', 0);
  expect(histogramCount(merged(cohorts).latency)).toBe(16);
  expect((await history.traffic(ref('orders'), 60_000)).summary.admitted).toBe(8);

  const lookup = async (rule, body) => (await keys(rule, 'lookup', body)).body;
  await expect.poll(() => lookup('total', {})).toMatchObject({ capacity: 20, remaining: 12 });
  expect(await lookup('total', { group: 'treatment' })).toMatchObject({
    experiment: 'strict',
    group: 'treatment',
    capacity: 5,
    remaining: 0,
  });
  expect(await lookup('per-user', { key: 'tess' })).toMatchObject({
    group: 'treatment',
    capacity: 3,
  });
  expect(await lookup('per-user', { key: 'con' })).toMatchObject({ group: 'control', capacity: 9 });
  expect((await keys('untouched', 'lookup', { group: 'control' })).status).toBe(422);
  await keys('total', 'reset', {});
  expect(await lookup('total', { group: 'treatment' })).toMatchObject({ remaining: 5 });
});
