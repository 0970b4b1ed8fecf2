import { Engine, ManualClock } from '@spillway/engine';
import { startPostgres, startRedis } from '@spillway/testbed';
import { beforeAll, expect, test } from 'vitest';
import { hello } from '../../test/instance-socket';
import { ref, report } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { RefusalTable } from '../refusals/refusal-table';
import { Snapshots } from '../snapshots/snapshots';

// What one replica takes in, the other must answer for: previews, the refusal log and remainders.

let replicas;
beforeAll(async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const intervalsMs = {
    traceWrite: 50,
    refusalWrite: 50,
    tracePrune: 50,
    httpStoreDeadline: 20_000,
  };
  const options = { databaseUrl: postgres.url, redisUrl: redis.url, intervalsMs };
  replicas = [await startTestServer(options), await startTestServer(options)];
  return async () => {
    await Promise.all(replicas.map((replica) => replica.close()));
    await Promise.all([postgres.close(), redis.close()]);
  };
});

const post = (service, path, body, options = {}) =>
  replicas[0].call('POST', `${servicePath(service)}/${path}`, { body, ...options });
const save = (service, ...rules) =>
  replicas[0].call('PUT', `${servicePath(service)}/policy`, { body: { rules } });

/** An instance on each replica, each of which lives through three seconds that have just passed. */
async function live(service, second: (engine: Engine, clock: ManualClock) => void) {
  const startMs = Math.floor(Date.now() / 1_000) * 1_000 - 5_000;
  for (const [index, replica] of replicas.entries()) {
    const clock = new ManualClock(startMs);
    const engine = new Engine({ clock, trace: true, refusalLog: true });
    engine.apply(await replica.get(Snapshots).reload(ref(service)));
    const labels = { instance: `pod-${index}` };
    replica.get(Presence).joined(ref(service), { ...hello(`boot-${index}`), labels });
    for (const sequence of [0, 1, 2]) {
      const secondMs = startMs + sequence * 1_000;
      clock.advance(secondMs - clock.wall());
      second(engine, clock);
      const sent = report(sequence, secondMs, engine.drain());
      for (const each of [replica, ...replicas]) {
        each.get(Ingest).report(ref(service), `boot-${index}`, sent);
        await each.get(Ingest).flush();
      }
    }
  }
}

test('a preview replays the instances of every replica, each report once', async () => {
  await save('shop');
  await live('shop', (engine, clock) => {
    for (let index = 0; index < 50; index++, clock.advance(19)) engine.check('api');
  });
  const rule = { name: 'all', kind: 'rate', algorithm: 'fixed-window', limit: 40, per: '1s' };
  const preview = async (fields) =>
    (await post('shop', 'preview', { rule: { ...rule, ...fields } })).body;
  await expect
    .poll(() => preview({ scope: 'cluster' }))
    .toMatchObject({ matched: 300, refused: 180, margin: 0, basis: { instances: 2 } });
  expect(await preview({ scope: 'instance' })).toMatchObject({ refused: 60 });
  expect((await preview({ limit: -1 })).detail).toMatch(/rule\.limit/);
});

test('the log finds a credential by its value, beside a flood, with revision and instance', async () => {
  await save('keys', {
    name: 'per-key',
    kind: 'rate',
    limit: 0,
    per: '1h',
    by: ['apiKey'],
    scope: 'instance',
  });
  let first = true;
  await live('keys', (engine) => {
    for (let index = 0; index < 500; index++) engine.check('api', { apiKey: 'sk-bot' });
    if (first) engine.check('a\0pi', { apiKey: 'sk-ada' });
    first = false;
  });
  const search = async (body) => (await post('keys', 'refusals/search', body)).body;
  const total = async (body) =>
    (await search(body)).items.reduce((sum, { count }) => sum + count, 0);
  await expect.poll(() => total({ key: 'sk-bot' })).toBe(3_000);
  const { items } = await search({ key: 'sk-ada' });
  expect(items).toMatchObject([{ rule: 'per-key', revision: 1, instance: 'pod-0', count: 1 }]);
  expect(JSON.stringify(await search({}))).not.toContain('sk-');
  expect(await total({ key: items[0].key })).toBe(1);
  expect(await total({ toMs: items[0].firstMs - 1 })).toBe(0);
  const page = await search({ limit: 1 });
  expect(page.items[0].count + (await total({ before: page.next }))).toBe(3_001);
});

test('a full log gives up repeats first, says so, and keeps seven days', async () => {
  const table = replicas[0].get(RefusalTable);
  const hourMs = Math.floor(Date.now() / 3_600_000 - 24) * 3_600_000;
  const row = (key, atMs) => ({
    ...{ service: 'default/full', rule: 'r', revision: 1, key, reason: 'rate', resource: 'api' },
    ...{ instance: 'pod', other_instances: false, count: 2 },
    ...{ minute_ms: atMs, first_ms: atMs, last_ms: atMs },
  });
  const flood = Array.from({ length: 50 }, (_, minute) => row('bot', hourMs + minute * 60_000));
  await table.add([
    ...flood,
    row('ada|/orders', hourMs + 3_540_000),
    row('old', hourMs - 7 * 86_400_000),
  ]);
  await table.prune(5);
  const { items, dropped } = (await post('full', 'refusals/search', {})).body;
  expect(items.map(({ key }) => key)).toEqual(['ada|/orders', 'bot', 'bot', 'bot', 'bot']);
  expect(dropped).toBe(92);
  expect((await post('full', 'refusals/search', { key: 'ada' })).body.items).toHaveLength(1);
});

test('explain reads the shared counter and spends nothing of it', async () => {
  const rule = {
    name: 'login',
    kind: 'rate',
    limit: 2,
    per: '30d',
    by: ['user'],
    scope: 'cluster',
    exact: true,
  };
  await save('door', rule);
  const request = { resource: 'login', attributes: { user: 'ada' } };
  const explain = async () => (await post('door', 'explain', request)).body;
  for (const remaining of [2, 1]) {
    await explain();
    expect((await explain()).rules).toMatchObject([{ verdict: 'passes', key: 'ada', remaining }]);
    await post('door', 'check', request);
  }
  expect((await explain()).decision).toMatchObject({ allowed: false, rule: 'login', status: 429 });
  await post('door', 'check', request);
  await expect
    .poll(async () => (await post('door', 'refusals/search', { key: 'ada' })).body.items, {
      timeout: 10_000,
    })
    .toMatchObject([{ rule: 'login', instance: 'check endpoint' }]);
  expect((await post('nowhere', 'explain', request)).status).toBe(404);
});

test('a token for another service sees none of it', async () => {
  const body = { name: 'other', role: 'viewer', environment: 'default', service: 'other' };
  const { token } = (await replicas[0].call('POST', '/api/v1/tokens', { body })).body;
  for (const path of ['preview', 'explain', 'refusals/search']) {
    expect((await post('shop', path, {}, { token })).status).toBe(403);
  }
});
