import type { Transaction } from '../database/database';
import { MIGRATIONS } from '../database/generated/migrations';
import { BackupError } from './file';

/** Left out of a backup, and emptied by a restore: they last minutes, or would sign someone back in. */
export const TRANSIENT = ['sessions', 'link_codes', 'password_attempts', 'trace_batches'];
/** Left out of a backup, and left alone by a restore: they describe the database that they are in. */
export const LOCAL = ['leadership', '_prisma_migrations'];

const CREATED = /CREATE\s+(?:UNLOGGED\s+)?TABLE\s+(?:IF NOT EXISTS\s+)?"?(\w+)/gi;

/** Every other table that a migration makes. Another program's tables in the database are not ours. */
export const BACKED_UP = MIGRATIONS.flatMap(({ sql }) => [...sql.matchAll(CREATED)])
  .map(([, name]) => name!)
  .filter((name) => !TRANSIENT.includes(name) && !LOCAL.includes(name));

export interface Table {
  name: string;
  columns: { name: string; type: string; sequence: string | null }[];
  parents: string[];
}

export function requireKnown(migrations: readonly string[], holder: string): void {
  const unknown = migrations.find((name) => !MIGRATIONS.some((known) => known.name === name));
  if (unknown === undefined) return;
  throw new BackupError(
    `${holder} is from a newer Spillway: it has migration ${unknown}. Use that release or a later one.`,
  );
}

/** The tables of a backup as the database has them, each after those that it refers to. */
export async function describeTables(tx: Transaction): Promise<Table[]> {
  const applied = await tx.$queryRaw<{ name: string }[]>`
    SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL`;
  requireKnown(
    applied.map(({ name }) => name),
    'The database',
  );
  const tables = await tx.$queryRaw<Table[]>`
    SELECT name,
      (SELECT json_agg(json_build_object(
          'name', attname, 'type', format_type(atttypid, atttypmod),
          'sequence', pg_get_serial_sequence(name, attname)) ORDER BY attnum)
        FROM pg_attribute
        WHERE attrelid = name::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
      ) AS columns,
      (SELECT coalesce(json_agg(confrelid::regclass::text), '[]') FROM pg_constraint
        WHERE conrelid = name::regclass AND contype = 'f' AND confrelid <> conrelid) AS parents
    FROM unnest(${BACKED_UP}::text[]) AS name`;
  const ordered = new Set<Table>();
  const place = (table: Table): void => {
    tables.filter(({ name }) => table.parents.includes(name)).forEach(place);
    ordered.add(table);
  };
  tables.forEach(place);
  return [...ordered];
}
