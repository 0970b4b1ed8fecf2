import { spawnApi, startPostgres, startRedis } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { call, forThisTest, instanceOf, save } from '../control-plane/rig';

const PATIENTLY = { timeout: 40_000, interval: 100 };

test('triggers fire once and silences last, though the leader dies', async () => {
  const [postgres, redis] = await Promise.all([
    forThisTest(startPostgres()),
    forThisTest(startRedis()),
  ]);
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const leader = await forThisTest(spawnApi({ env }));
  const survivor = await forThisTest(spawnApi({ env }));
  const admin = (method, path) =>
    fetch(`${survivor.url}/api/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${survivor.adminToken}` },
    });

  // `early` fires under the first leader, `silenced` is recovered by hand, `late` fires under the next.
  const names = ['early', 'silenced', 'late'];
  const failing = new Set(['early', 'silenced']);
  const triggers = [{ kind: 'error-rate', above: '50%', for: '2s' }];
  const instances = {};
  for (const name of names) {
    const presets = [{ name: 'light', level: 1, triggers, recoverAfter: '1s' }];
    await save(survivor, name, { presets });
    instances[name] = await forThisTest(instanceOf(survivor, name));
  }
  const traffic = setInterval(() => {
    for (const name of names) {
      instances[name].enter('work').settle(failing.has(name) ? 'failure' : 'success');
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

  await admin('DELETE', 'environments/default/services/silenced/degradation');
  failing.add('late');
  await leader.kill('SIGKILL');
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
}, 180_000);
