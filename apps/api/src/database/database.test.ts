import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '@spillway/testbed';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Settings } from '../settings/settings';
import { openDatabase } from './database';
import { isDatabaseOutage } from './outage';

const dataDir = tempDir();
let storage, database;

// The folder is as a first start leaves it when it is killed halfway.
beforeAll(async () => {
  mkdirSync(join(dataDir, 'postgres'), { mode: 0o755 });
  writeFileSync(join(dataDir, 'postgres/PG_VERSION'), '');
  writeFileSync(join(dataDir, 'postgres.unfinished'), '');
  storage = await openDatabase(new Settings({ env: {}, dataDir, intervalsMs: { upkeep: 100 } }));
  database = storage.database;
});
afterAll(() => storage.close());

test('an interrupted first start is done again, in a folder closed to other users', async () => {
  expect(await database.user.count()).toBe(0);
  expect(statSync(join(dataDir, 'postgres')).mode & 0o077).toBe(0);
});

test('a query waits for an open transaction, and is not undone with it', async () => {
  const user = (username) => ({ data: { username, passwordHash: '', role: 'viewer' } });
  let outside;
  const undone = database.$transaction(async (tx) => {
    outside = database.user.create(user('kept')).then(() => {});
    await tx.user.create(user('undone'));
    await tx.user.create(user('undone'));
  });
  await expect(undone).rejects.toMatchObject({ code: 'P2002' });
  await outside;
  expect(await database.user.findMany()).toMatchObject([{ username: 'kept' }]);
});

test('a transaction that gives up waiting does not keep the one connection', async () => {
  await database.$transaction(async () => {
    const impatient = database.$transaction(async () => {}, { maxWait: 10 });
    expect(await impatient.catch(isDatabaseOutage)).toBe(true);
  });
  expect(await database.$queryRaw`SELECT 1 AS n`).toEqual([{ n: 1 }]);
});

test('dead rows are cleared and the log is checkpointed, unasked', async () => {
  await database.$executeRaw`CREATE TABLE churn AS SELECT generate_series(1, 1000)`;
  await database.$executeRaw`DELETE FROM churn`;
  const [{ lsn }] = await database.$queryRaw`SELECT pg_current_wal_lsn()::text AS lsn`;
  await expect
    .poll(
      () => database.$queryRaw`
        SELECT pg_relation_size('churn')::int AS bytes, redo_lsn >= ${lsn}::pg_lsn AS checkpointed
        FROM pg_control_checkpoint()`,
    )
    .toEqual([{ bytes: 0, checkpointed: true }]);
});
