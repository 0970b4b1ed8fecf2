import { spawnApi, startPostgres, startReceiver, startRedis } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { call, forThisTest, instanceOf, save } from '../control-plane/rig';

const PATIENTLY = { timeout: 40_000, interval: 100 };

test('triggers fire once, silences last and no alert is lost, though the leader dies', async () => {
  const [postgres, redis] = await Promise.all([
    forThisTest(startPostgres()),
    forThisTest(startRedis()),
  ]);
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const leader = await forThisTest(spawnApi({ env }));
  const survivor = await forThisTest(spawnApi({ env }));
  const admin = (method, path, body?) =>
    fetch(`${survivor.url}/api/v1/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${survivor.adminToken}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
  const pager = await forThisTest(startReceiver());
  await admin('POST', 'webhooks', { name: 'pager', url: pager.url, kinds: ['level', 'breaker'] });

  // `early` fires under the first leader, `silenced` is recovered by hand, `late` fires under the next.
  const names = ['early', 'silenced', 'late'];
  const failing = new Set(['early', 'silenced']);
  const withoutDb = new Set(['early']);
  const triggers = [{ kind: 'error-rate', above: '50%', for: '2s' }];
  const breaker = {
    name: 'db',
    kind: 'breaker',
    match: { resource: 'db' },
    failureRate: '50%',
    minimumCalls: 1,
    openFor: '3s',
    probes: 1,
  };
  const instances = {};
  for (const name of names) {
    const presets = [{ name: 'light', level: 1, triggers, recoverAfter: '1s' }];
    await save(survivor, name, { presets, rules: [breaker] });
    instances[name] = await forThisTest(instanceOf(survivor, name));
  }
  const traffic = setInterval(() => {
    for (const name of names) {
      instances[name].enter('work').settle(failing.has(name) ? 'failure' : 'success');
      const permit = instances[name].enter('db', {}, { direction: 'outbound' });
      if (permit.allowed) permit.settle(withoutDb.has(name) ? 'failure' : 'success');
    }
  }, 50);
  onTestFinished(() => clearInterval(traffic));
  const levels = () => names.map((name) => instances[name].status().level);

  await expect.poll(levels, PATIENTLY).toEqual([1, 1, 0]);

  // Cut off from the failing instance, the leader must not take its own idle one for calm.
  const idle = await forThisTest(instanceOf(leader, 'early'));
  await expect.poll(() => idle.status().level, PATIENTLY).toBe(1);
  const seenByLeader = async () => (await call(leader, 'early', 'degradation')).triggers[0].state;
  await redis.stop();
  await expect.poll(seenByLeader, PATIENTLY).toBe('no-data');
  await idle.close();
  await redis.start();

  // The leader dies with a message in the outbox that it could not deliver.
  pager.answer = () => [503];
  await admin('DELETE', 'environments/default/services/silenced/degradation');
  await expect.poll(() => pager.received.at(-1)?.status, PATIENTLY).toBe(503);
  failing.add('late');
  await leader.kill('SIGKILL');
  pager.answer = () => [204];
  // While nobody leads, a breaker opens and is mended.
  withoutDb.add('late');
  const openBreakers = async () => (await call(survivor, 'late', 'status')).openBreakers;
  await expect.poll(openBreakers, PATIENTLY).toBe(1);
  withoutDb.delete('late');
  await expect.poll(levels, PATIENTLY).toEqual([1, 0, 1]);
  expect((await call(survivor, 'silenced', 'degradation')).triggers).toEqual([
    { preset: 'light', index: 0, state: 'silenced' },
  ]);
  failing.delete('early');
  await expect.poll(levels, PATIENTLY).toEqual([0, 0, 1]);

  const { items } = await (await admin('GET', 'audit?search=degradation.')).json();
  const story = (name) =>
    items
      .filter(({ service }) => service === name)
      .map(({ actor, action, reason }) => [actor, action, reason])
      .reverse();
  const fired = ['Spillway', 'degradation.activated', 'Error rate above 50% for 2s'];
  expect(names.map(story)).toEqual([
    [fired, ['Spillway', 'degradation.recovered', 'Calm for 1s']],
    [fired, ['SPILLWAY_ADMIN_TOKEN', 'degradation.recovered', null]],
    [fired],
  ]);

  // A message may arrive twice, under one id.
  const taken = () => pager.received.filter(({ status }) => status === 204);
  const paged = (name, kind) =>
    [...new Map(taken().map((one) => [one.headers['webhook-id'], one])).values()]
      .map(({ body }) => JSON.parse(body))
      .filter(({ data }) => data.service === name && data.kind === kind)
      .map(({ type }) => type);
  const cycle = ['degradation.activated', 'degradation.recovered'];
  await expect
    .poll(() => names.map((name) => [paged(name, 'level'), paged(name, 'breaker')]), PATIENTLY)
    .toEqual([
      [cycle, ['alert.fired']],
      [cycle, []],
      [['degradation.activated'], ['alert.fired']],
    ]);
}, 180_000);
