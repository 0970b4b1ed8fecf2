import type { FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { BackupSummary } from '@spillway/contracts';
import { escapeIdentifier } from 'pg';
import type { Database, Transaction } from '../database/database';
import { MIGRATIONS } from '../database/generated/migrations';
import { FORMAT } from './file';
import { BACKED_UP, describeTables, type Table } from './tables';

export const WHOLE_DATABASE = { maxWait: 60_000, timeout: 6 * 3_600_000 };

const LINE_LENGTH = 2 ** 20;
const MAX_FETCH = 500;

/** Lists of rows, each about a line long. Rows range from tens of bytes to a policy's megabytes. */
async function* rowsOf(tx: Transaction, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = columns.map((column) => `${escapeIdentifier(column.name)}::text`);
  await tx.$executeRawUnsafe(
    `DECLARE dump NO SCROLL CURSOR FOR
     SELECT to_json(ARRAY[${values.join()}])::text AS row FROM ${escapeIdentifier(name)}`,
  );
  let line: string[] = [];
  let length = 0;
  let longest = 1;
  for (let count = 16; ; count = Math.min(MAX_FETCH, Math.ceil((8 * LINE_LENGTH) / longest))) {
    const fetched = await tx.$queryRawUnsafe<{ row: string }[]>(`FETCH ${count} FROM dump`);
    for (const { row } of fetched) {
      longest = Math.max(longest, row.length);
      line.push(row);
      if ((length += row.length) < LINE_LENGTH) continue;
      yield line;
      [line, length] = [[], 0];
    }
    if (fetched.length < count) break;
  }
  if (line.length > 0) yield line;
  await tx.$executeRaw`CLOSE dump`;
}

async function* linesOf(tx: Transaction, { atMs, tables }: BackupSummary): AsyncGenerator<string> {
  const line = (value: object): string => `${JSON.stringify(value)}\n`;
  yield line({ ...FORMAT, atMs, migrations: MIGRATIONS.map(({ name }) => name) });
  for (const table of await describeTables(tx)) {
    yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
    tables[table.name] = 0;
    for await (const rows of rowsOf(tx, table)) {
      tables[table.name]! += rows.length;
      yield `[${rows.join()}]\n`;
    }
  }
  yield line({ end: tables });
}

/** Writes the database as it is at one moment. On Postgres, saves carry on meanwhile. */
export function dump(database: Database, file: FileHandle): Promise<BackupSummary> {
  return database.$transaction(
    async (tx) => {
      // Before the first read fixes the moment: a table that is truncated later would look empty.
      await tx.$executeRawUnsafe(`LOCK ${BACKED_UP.map(escapeIdentifier)} IN ACCESS SHARE MODE`);
      await tx.$executeRaw`SET LOCAL DateStyle = ISO`;
      await tx.$executeRaw`SET LOCAL extra_float_digits = 3`;
      const summary = { atMs: Date.now(), tables: {} };
      await pipeline(linesOf(tx, summary), createGzip({ level: 3 }), async (chunks) => {
        for await (const chunk of chunks) await file.appendFile(chunk);
      });
      return summary;
    },
    { ...WHOLE_DATABASE, isolationLevel: 'RepeatableRead' },
  );
}
