import type { FileHandle } from 'node:fs/promises';
import type { BackupSummary } from '@spillway/contracts';
import { escapeIdentifier } from 'pg';
import { Audit } from '../audit/audit';
import type { Database, Transaction } from '../database/database';
import { isDatabaseOutage } from '../database/outage';
import { WHOLE_DATABASE } from './dump';
import { BackupError, readBackup } from './file';
import { BACKED_UP, describeTables, requireKnown, TRANSIENT, type Table } from './tables';

const ATTEMPTS = 3;

export class NotEmptyError extends BackupError {}

export interface RestoreOptions {
  actor: string;
  /** Whether data that is there may be thrown away. */
  replace: boolean;
  /** Runs last, in the same transaction. */
  finish?: (tx: Transaction) => Promise<unknown>;
}

/** Reads a backup to its end, and throws a `BackupError` unless this release can restore it. */
export async function verifyBackup(file: FileHandle): Promise<BackupSummary> {
  let summary;
  for await (const part of readBackup(file)) {
    if ('header' in part) requireKnown(part.header.migrations, 'The backup');
    if ('summary' in part) summary = part.summary;
  }
  return summary!;
}

async function requireEmpty(tx: Transaction): Promise<void> {
  const used = [];
  for (const name of BACKED_UP) {
    const query = `SELECT 1 AS found FROM ${escapeIdentifier(name)} LIMIT 1`;
    if ((await tx.$queryRawUnsafe<unknown[]>(query)).length > 0) used.push(name);
  }
  if (used.length === 0) return;
  throw new NotEmptyError(`The database holds data (${used.join(', ')}). Nothing was restored.`);
}

/** Columns that were added since the backup take their defaults, as they did when they were added. */
function insertInto(tables: readonly Table[], name: string, columns: readonly string[]): string {
  const table = tables.find((known) => known.name === name);
  const values = columns.map((column, index) => {
    const type = table?.columns.find((known) => known.name === column)?.type;
    if (!type) throw new BackupError(`The backup has ${name}.${column}, which Spillway does not.`);
    return `(item->>${index})::${type}`;
  });
  return `INSERT INTO ${escapeIdentifier(name)} (${columns.map(escapeIdentifier)})
    OVERRIDING SYSTEM VALUE SELECT ${values} FROM jsonb_array_elements($1::text::jsonb) AS item`;
}

/** Only ever forward, since a rollback does not undo it. */
async function advanceSequences(tx: Transaction, tables: readonly Table[]): Promise<void> {
  for (const table of tables) {
    for (const { name, sequence } of table.columns.filter((column) => column.sequence)) {
      await tx.$executeRawUnsafe(
        `SELECT setval($1::text::regclass, greatest(max(${escapeIdentifier(name)}),
           (SELECT last_value FROM ${sequence}))) FROM ${escapeIdentifier(table.name)}`,
        sequence,
      );
    }
  }
}

async function load(tx: Transaction, file: FileHandle, replace: boolean): Promise<void> {
  const tables = await describeTables(tx);
  const all = [...BACKED_UP, ...TRANSIENT].map(escapeIdentifier).join();
  await tx.$executeRawUnsafe(`LOCK ${all} IN ACCESS EXCLUSIVE MODE`);
  if (!replace) await requireEmpty(tx);
  await tx.$executeRawUnsafe(`TRUNCATE ${all}`);
  let [table, insert] = ['', ''];
  for await (const part of readBackup(file)) {
    if ('table' in part)
      [table, insert] = [part.table, insertInto(tables, part.table, part.columns)];
    if (!('rows' in part)) continue;
    await tx.$executeRawUnsafe(insert, part.rows).catch((cause: unknown) => {
      if (isDatabaseOutage(cause)) throw cause;
      throw new BackupError(`The database refused rows of ${table}. Nothing was restored.`, {
        cause,
      });
    });
  }
  await advanceSequences(tx, tables);
}

/** Replaces everything in one transaction. Replicas that are running wait for it, and then follow. */
export async function restore(
  database: Database,
  file: FileHandle,
  { actor, replace, finish }: RestoreOptions,
): Promise<BackupSummary> {
  const backup = await verifyBackup(file);
  const summary = `Restored the backup of ${new Date(backup.atMs).toISOString()}`;
  for (let attempt = 1; ; attempt++) {
    try {
      await database.$transaction(async (tx) => {
        await load(tx, file, replace);
        await new Audit(database).record(tx, { actor, action: 'backup.restored', summary });
        await finish?.(tx);
      }, WHOLE_DATABASE);
      return backup;
    } catch (error) {
      // A running replica can hold one table while it waits for another.
      if (attempt === ATTEMPTS || !/40P01|deadlock/.test(String(error))) throw error;
    }
  }
}
