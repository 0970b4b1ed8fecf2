import { Spillway } from '@spillway/sdk';
import { startPostgres, startRedis } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { inTurn, PATIENT } from '../../test/checks';
import { servicePath, startTestServer } from '../../test/server';
import { Audiences } from '../gateway/audiences';
import { Presence } from '../metrics/presence/presence';

const SHOP = servicePath('shop');
const rule = (name, scope, limit) => ({
  name,
  kind: 'rate',
  match: { resource: name },
  limit,
  per: '30d',
  scope,
});

test('replicas and instances spend from one counter, and share it in an outage', async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const options = { databaseUrl: postgres.url, redisUrl: redis.url, intervalsMs: PATIENT };
  const replicas = [await startTestServer(options), await startTestServer(options)];
  const [a, b] = replicas;
  const rules = [
    rule('all', 'cluster', 10),
    rule('each', 'instance', 5),
    rule('away', 'cluster', 12),
    rule('heard', 'cluster', 1),
  ];
  await a.call('PUT', `${SHOP}/policy`, { body: { rules } });
  const { token } = await a.createToken({ name: 'shop', role: 'sdk' });
  const sdk = new Spillway({
    url: a.url,
    token,
    service: 'shop',
    cacheDir: false,
    storeDeadlineMs: 5_000,
  });
  onTestFinished(async () => {
    await sdk.close();
    await Promise.all(replicas.map((replica) => replica.close()));
    await Promise.all([postgres.close(), redis.close()]);
  });
  const status = async (replica) => (await replica.call('GET', `${SHOP}/status`)).body;
  await expect.poll(() => status(b)).toMatchObject({ revision: 1, instancesCurrent: 1 });

  const check = async (replica, resource) =>
    (await replica.call('POST', `${SHOP}/check`, { token, body: { resource } })).body.allowed;
  const admitted = async (rounds, ...callers) =>
    (await inTurn(rounds, () => Promise.all(callers.map((call) => call())))).flat().filter(Boolean)
      .length;
  const both = (resource) => replicas.map((replica) => () => check(replica, resource));
  expect(await admitted(6, ...both('all'), async () => (await sdk.check('all')).allowed)).toBe(10);
  expect(await admitted(6, ...both('each'))).toBe(5);

  for (const replica of replicas) {
    await expect.poll(() => status(replica)).toMatchObject({ instances: 1, endpoints: 2 });
    expect(replica.get(Presence).instanceCount({ environment: 'default', service: 'shop' })).toBe(
      1,
    );
  }
  await expect
    .poll(async () => (await b.call('GET', `${SHOP}/metrics?resource=all`)).body.summary)
    .toMatchObject({ admitted: 10, refused: 8 });

  // The instance hears the count before the answer to its next check, on the same socket.
  a.get(Audiences).beat();
  await sdk.check('heard');
  await redis.close();
  // One instance and two replicas: a third of 12 for each.
  expect(await admitted(8, ...both('away'))).toBe(8);
  expect(await admitted(8, async () => (await sdk.check('away')).allowed)).toBe(4);
});
