import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { preparedDataDir } from '@spillway/testbed';
import { EmbeddedPostgres } from './embedded-postgres';
import { MIGRATIONS } from './generated/migrations';
import { migrate } from './migrate';

let dataDir, postgres, client;

async function open() {
  postgres = await EmbeddedPostgres.open(dataDir);
  client = new pg.Client(postgres.poolConfig);
  await client.connect();
}

async function close() {
  await client.end();
  await postgres.close();
}

beforeAll(async () => {
  dataDir = await preparedDataDir();
  await open();
  await migrate(client, MIGRATIONS);
});
afterAll(async () => {
  await close();
  rmSync(dataDir, { recursive: true });
});

const SQL_TYPES = {
  String: 'text',
  Int: 'int4',
  BigInt: 'int8',
  Float: 'float8',
  Boolean: 'bool',
  Json: 'jsonb',
  Bytes: 'bytea',
  DateTime: 'timestamptz',
};

function declaredColumns() {
  const folder = new URL('../../../../prisma/schema/', import.meta.url);
  const schema = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), 'utf8'));
  return [...schema.join('\n').matchAll(/^model (\w+) {(.*?)^}/gms)].flatMap(([, model, body]) =>
    [...body.matchAll(/^ +(\w+) +(\w+)(\?|\[\])?(.*)/gm)]
      .filter(([, , type]) => type in SQL_TYPES)
      .map(([, field, type, mark, rest]) => {
        const table = /@@map\("(\w+)"/.exec(body)?.[1] ?? model;
        const column = /@map\("(\w+)"/.exec(rest)?.[1] ?? field;
        const sqlType = (mark === '[]' ? '_' : '') + SQL_TYPES[type];
        return `${table}.${column} ${sqlType}${mark === '?' ? '?' : ''}`;
      }),
  );
}

test('the migrations make the columns that the Prisma schema declares', async () => {
  const { rows } = await client.query(`
    SELECT table_name || '.' || column_name || ' ' || udt_name ||
      CASE WHEN is_nullable = 'YES' AND data_type <> 'ARRAY' THEN '?' ELSE '' END AS line
    FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name <> '_prisma_migrations'`);
  expect(rows.map(({ line }) => line).sort()).toEqual(declaredColumns().sort());
});

test('a migration applies once, whole or not at all, and must not be edited', async () => {
  const sql = 'CREATE TABLE migrated (n int);';
  await expect(migrate(client, [{ name: 'next', sql: `${sql} SELECT 1 / 0` }])).rejects.toThrow();
  await migrate(client, [{ name: 'next', sql }]);
  await migrate(client, [{ name: 'next', sql }]);
  await expect(migrate(client, [{ name: 'next', sql: '' }])).rejects.toThrow('migration next');
  await migrate(client, MIGRATIONS);
});

test('each commit is flushed to the disk before it is acknowledged', async () => {
  await client.query('CREATE TABLE kept (n int)');
  for (const n of [1, 2, 3]) {
    const before = postgres.syncCount;
    await client.query('INSERT INTO kept VALUES ($1)', [n]);
    expect(postgres.syncCount).toBeGreaterThan(before);
  }
});

test('the main thread keeps turning during a query', async () => {
  let done = false;
  let turns = 0;
  const query = client.query('SELECT count(*) FROM generate_series(1, 300000)');
  void query.finally(() => (done = true));
  for (; !done; turns++) await setImmediate();
  expect(turns).toBeGreaterThan(20);
});

test('a second opening is refused, and the data is there after a restart', async () => {
  await client.query('CREATE TABLE restarted AS SELECT 7 AS n');
  await expect(EmbeddedPostgres.open(dataDir)).rejects.toThrow('Another Spillway');
  await close();
  await open();
  expect((await client.query('SELECT n FROM restarted')).rows).toEqual([{ n: 7 }]);
});
