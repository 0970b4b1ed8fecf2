import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Spillway } from '@spillway/sdk';
import { preparedDataDir, startPostgres, tempDir } from '@spillway/testbed';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serve, spillway } from '../../test/spillway';

// One story: from a running Postgres install to an embedded one, and back.
const LEFT_OUT = [
  '_prisma_migrations',
  'leadership',
  'link_codes',
  'password_attempts',
  'sessions',
  'trace_batches',
];
const POLICY = '/environments/default/services/shop/policy';
const USER = { username: 'ops', password: 'a long enough password' };
const folder = tempDir();
const first = `${folder}/first`;
let postgres, sql, api, token;

const limit = (limit) => ({
  rules: [{ name: 'all', kind: 'rate', limit, per: '1h', scope: 'instance' }],
});
const cli = (line) => spillway(line, { ...api.env, DATABASE_URL: postgres.url });
const linesOf = (file) =>
  gunzipSync(readFileSync(file))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const revision = async () => (await api.call('GET', POLICY)).headers.get('etag');

function edited(edit) {
  const file = `${tempDir()}/edited`;
  const lines = linesOf(first);
  edit(lines);
  // As an editor might save it: with a BOM, CRLF and blank lines.
  const text = lines.map((line) => `${JSON.stringify(line)}\r\n\r\n`).join('');
  writeFileSync(file, gzipSync(`\uFEFF${text}`));
  return file;
}

/** Every row of the database as Postgres prints it, which owes nothing to the code of a backup. */
async function everything(client) {
  const { rows } = await client.query(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
  );
  const tables = {};
  for (const { tablename } of rows.filter((row) => !LEFT_OUT.includes(row.tablename))) {
    const query = `SELECT t::text AS row FROM ${tablename} t WHERE t::text NOT LIKE '%backup.%' ORDER BY 1`;
    tables[tablename] = (await client.query(query)).rows.map(({ row }) => row);
  }
  return tables;
}

beforeAll(async () => {
  postgres = await startPostgres();
  api = await serve({ databaseUrl: postgres.url, intervalsMs: { snapshotRecheck: 50 } });
  sql = new pg.Client(postgres.url);
  await sql.connect();
  await api.call('POST', '/users', { ...USER, role: 'admin' });
  await api.call('PUT', POLICY, limit(1));
  ({ token } = await api.createToken({ name: 'pods', role: 'sdk' }));
});
afterAll(async () => {
  await Promise.all([api.close(), sql.end()]);
  await postgres.close();
});

test('a backup of a running server is private, and has every table that is not named as left out', async () => {
  const { out } = await cli(`backup ${first} --json`);
  expect(Object.keys(JSON.parse(out).tables).sort()).toEqual(
    Object.keys(await everything(sql)).sort(),
  );
  expect(statSync(first).mode & 0o777).toBe(0o600);
  expect((await cli(`backup ${first}`)).code).toBe(5);
  const scoped = await api.createToken({ name: 'scoped', role: 'admin', environment: 'default' });
  expect(
    (await spillway(`backup ${first}-2`, { ...api.env, SPILLWAY_TOKEN: scoped.token })).code,
  ).toBe(2);
  expect((await spillway(`backup ${first}-2 --data-dir ${folder}/typo`)).err).toContain(
    'no Spillway database',
  );
  expect(readdirSync(folder)).toEqual(['first']);
});

test('a restore that is unasked for, or whose file is bad in any part, changes nothing', async () => {
  await api.call('PUT', POLICY, limit(2));
  expect(await cli(`restore ${first}`)).toMatchObject({
    code: 5,
    err: expect.stringContaining('--force'),
  });
  const bytes = readFileSync(first);
  const fileOf = (content) => {
    const file = `${tempDir()}/bad`;
    writeFileSync(file, content);
    return file;
  };
  const rowsOf = (lines, table) => lines[lines.findIndex((line) => line.table === table) + 1];
  for (const [file, cause] of [
    [fileOf(bytes.subarray(0, bytes.length / 2)), 'cut off'],
    [fileOf(bytes.subarray(0, -1)), 'cut off'],
    [fileOf(bytes.map((byte, index) => (index === bytes.length - 6 ? ~byte : byte))), 'damaged'],
    [fileOf('rules: []'), 'not a Spillway backup'],
    [fileOf(gunzipSync(bytes)), 'gzip it again'],
    [fileOf(''), 'cut off'],
    [edited((lines) => lines.pop()), 'cut off'],
    [edited((lines) => rowsOf(lines, 'users').pop()), 'users does not have its 1 rows'],
    [edited(([header]) => header.version++), 'newer Spillway'],
    [edited(([header]) => header.migrations.push('2999_later')), 'newer Spillway'],
    [edited((lines) => rowsOf(lines, 'tokens')[0].fill(null)), 'refused rows of tokens'],
  ]) {
    expect(await cli(`restore ${file} --force`), cause).toMatchObject({
      code: 1,
      err: expect.stringContaining(cause),
    });
  }
  expect(await revision()).toBe('"2"');
});

test('a running instance follows a restore back, also from a backup of an older schema', async () => {
  const instance = new Spillway({
    url: api.url,
    token,
    service: 'shop',
    cacheDir: false,
    logger: false,
  });
  onTestFinished(() => instance.close());
  await expect.poll(() => instance.status().revision).toBe(2);
  const older = edited((lines) => {
    lines[0].migrations.pop();
    const at = lines.findIndex(({ table }) => table === 'tokens');
    const column = lines[at].columns.indexOf('created_at');
    for (const row of [lines[at].columns, ...lines[at + 1]]) row.splice(column, 1);
    lines.splice(
      lines.findIndex(({ table }) => table === 'sla_templates'),
      1,
    );
    delete lines.at(-1).end.sla_templates;
  });
  expect(await cli(`restore ${older} --force`)).toMatchObject({ code: 0, err: '' });
  await expect.poll(() => instance.status().revision).toBe(1);
  expect([(await instance.check('a')).allowed, (await instance.check('a')).allowed]).toEqual([
    true,
    false,
  ]);
});

/** Gives every empty table a row whose values are awkward for their types. */
async function fillEveryTable() {
  const text = `E'\\\\N "\\t\\n\\u2028 é😀'`;
  const values = {
    text,
    int4: '7',
    int8: '9007199254740993',
    float8: '0.1::float8 + 0.2',
    bool: 'true',
    jsonb: `'null'`,
    bytea: `'\\x00ff0a'`,
    timestamptz: `'2001-02-03 04:05:06.789+05'`,
    _text: `ARRAY[${text}, NULL, '{}']`,
  };
  await sql.query('SET session_replication_role = replica');
  for (const [table, rows] of Object.entries(await everything(sql))) {
    if (rows.length > 0) continue;
    const { rows: columns } = await sql.query(
      `SELECT udt_name AS type, (SELECT confrelid::regclass::text FROM pg_constraint
         WHERE conrelid = $1::text::regclass AND contype = 'f' AND ordinal_position = ANY(conkey)) AS parent, column_name AS name
       FROM information_schema.columns WHERE table_name = $1 ORDER BY ordinal_position`,
      [table],
    );
    const row = columns.map(({ type, parent, name }) => {
      if (parent === 'services') return name === 'service' ? "'shop'" : "'default'";
      return parent === 'events' ? '(SELECT min(id) FROM events)' : values[type];
    });
    await sql.query(`INSERT INTO ${table} VALUES (${row})`);
  }
  await sql.query(
    "INSERT INTO metric_rollups SELECT 's', 'r', 1, n, repeat('x', 1000) FROM generate_series(1, 1500) n",
  );
}

test('Postgres to embedded and back loses nothing', async () => {
  await api.close();
  await fillEveryTable();
  const before = await everything(sql);
  expect(Object.keys(before).filter((table) => before[table].length === 0)).toEqual([]);
  const dataDir = await preparedDataDir();
  await sql.query('CREATE DATABASE second');
  const DATABASE_URL = Object.assign(new URL(postgres.url), { pathname: '/second' }).href;
  for (const [line, env] of [
    [`backup ${folder}/out --database`, { DATABASE_URL: postgres.url }],
    [`restore ${folder}/out --data-dir ${dataDir}`],
    [`backup ${folder}/back --data-dir ${dataDir}`],
    [`restore ${folder}/back --database`, { DATABASE_URL }],
  ]) {
    expect(await spillway(line, env), line).toMatchObject({ code: 0, err: '' });
  }
  const second = new pg.Client(DATABASE_URL);
  await second.connect();
  onTestFinished(() => second.end());
  expect(await everything(second)).toEqual(before);
});

test('on a moved install, saves go on, and a locked-out admin gets back in', async () => {
  const dataDir = await preparedDataDir();
  expect((await spillway(`restore ${first}.gone --data-dir ${folder}/new`)).code).toBe(1);
  expect(existsSync(`${folder}/new`)).toBe(false);
  api = await serve({ dataDir });
  expect((await cli(`restore ${first}`)).code).toBe(0);
  expect((await api.call('PUT', POLICY, limit(3))).status).toBe(200);
  expect((await cli(`backup ${folder}/embedded`)).out).toContain('1 service, 2 revisions, 1 user');
  expect((await cli(`reset-password ops --data-dir ${dataDir}`)).err).toContain(
    'Another Spillway is using',
  );
  await api.close();

  await sql.query('DROP DATABASE second');
  await sql.query('CREATE DATABASE second');
  const DATABASE_URL = Object.assign(new URL(postgres.url), { pathname: '/second' }).href;
  await spillway(`restore ${folder}/embedded --database`, { DATABASE_URL });
  api = await serve({ databaseUrl: DATABASE_URL });
  const signIn = async (password) =>
    (await api.call('POST', '/session', { ...USER, password }, {})).status;
  const { err } = await spillway('reset-password opps --database', { DATABASE_URL });
  expect(err).toContain('no user named opps. Admins: ops');
  const { out } = await spillway('reset-password OPS --database', { DATABASE_URL });
  expect([await signIn(USER.password), await signIn(out.trim())]).toEqual([401, 200]);
});
