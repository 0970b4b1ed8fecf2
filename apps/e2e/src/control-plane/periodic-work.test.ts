import { spawnApi, startPostgres, startRedis } from '@spillway/testbed';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { admittedOnRecord, forThisTest, instanceOf } from './rig';

const PATIENTLY = { timeout: 40_000, interval: 100 };

test('metrics are written to Postgres once, though a follower dies and then the leader', async () => {
  const [postgres, redis] = await Promise.all([
    forThisTest(startPostgres()),
    forThisTest(startRedis()),
  ]);
  const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const replica = () => forThisTest(spawnApi({ env }));
  const leader = await replica();
  const [follower, survivor] = await Promise.all([replica(), replica()]);
  const instance = await forThisTest(instanceOf(survivor, 'orders'));

  const database = new pg.Client(postgres.url);
  await database.connect();
  onTestFinished(() => database.end());
  const value = async (sql: string) => (await database.query(sql)).rows[0]?.value;
  const leaderId = () => value('SELECT replica_id AS value FROM leadership');
  const position = () => value('SELECT position AS value FROM metric_cursors');

  let calls = 0;
  async function makeCallsAndSeeThemWritten() {
    for (let call = 0; call < 100; call++, calls++) instance.check('checkout');
    await expect.poll(() => admittedOnRecord(survivor, 'orders'), PATIENTLY).toBe(calls);
    // The first write may have begun before these calls were reported.
    for (let writes = 0; writes < 2; writes++) {
      await expect.poll(position, PATIENTLY).not.toBe(await position());
    }
  }

  const first = await leaderId();
  await follower.kill('SIGKILL');
  await makeCallsAndSeeThemWritten();
  await leader.kill('SIGKILL');
  await makeCallsAndSeeThemWritten();
  expect(await leaderId()).not.toBe(first);

  // A replica that starts now has only Postgres to learn from.
  await instance.close();
  await survivor.kill('SIGKILL');
  await redis.command('FLUSHALL');
  expect(await admittedOnRecord(await replica(), 'orders')).toBe(calls);
}, 180_000);
