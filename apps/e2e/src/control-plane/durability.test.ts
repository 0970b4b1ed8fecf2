import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { preparedDataDir, spawnApi, startPostgres, tempDir } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { call, forThisTest, limitOf, save } from './rig';

test.each(['embedded', 'Postgres'])(
  'a save acknowledged just before kill -9 is there after a restart (%s)',
  async (database) => {
    const postgres = database === 'Postgres' ? await forThisTest(startPostgres()) : undefined;
    const options = { dataDir: await preparedDataDir(), env: { DATABASE_URL: postgres?.url } };
    const api = await forThisTest(spawnApi(options));
    for (let limit = 1; limit <= 5; limit++) await save(api, 'orders', limitOf(limit));
    await api.kill('SIGKILL');

    // Without Redis, this also shows that the killed process left no lock in the way.
    const restarted = await forThisTest(spawnApi(options));
    expect(await call(restarted, 'orders', 'policy')).toEqual(limitOf(5));
    const audit = await fetch(`${restarted.url}/api/v1/audit`, {
      headers: { authorization: `Bearer ${api.adminToken}` },
    });
    expect((await audit.json()).items).toContainEqual(
      expect.objectContaining({ service: 'orders', revision: 5 }),
    );
  },
  180_000,
);

test('without Redis a second replica exits and says why; a service outlives the first', async () => {
  const postgres = await forThisTest(startPostgres());
  const env = { DATABASE_URL: postgres.url };
  const api = await forThisTest(spawnApi({ env }));
  await expect(spawnApi({ env })).rejects.toThrow(/ended before it was ready[^]*no REDIS_URL/);

  const options = { url: api.url, token: api.adminToken, service: 'orders', cacheDir: tempDir() };
  const script = fileURLToPath(new URL('./restarted-service.js', import.meta.url));
  const runService = async () => {
    const args = [script, JSON.stringify({ ...options, timing: { readyMs: 20_000 } })];
    return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  };
  await save(api, 'orders', limitOf(3));
  expect(await runService()).toEqual({ admitted: 3, source: 'server' });
  await api.kill('SIGKILL');
  expect(await runService()).toEqual({ admitted: 3, source: 'cache' });
}, 180_000);
