import { createHash, randomUUID } from 'node:crypto';
import type { ClientBase } from 'pg';

export interface Migration {
  name: string;
  sql: string;
}

/** Prisma's own lock and table, so that its tools agree on what has been applied. */
const LOCK_ID = 72707369;
const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY,
  checksum VARCHAR(64) NOT NULL,
  finished_at TIMESTAMPTZ,
  migration_name VARCHAR(255) NOT NULL,
  logs TEXT,
  rolled_back_at TIMESTAMPTZ,
  started_at TIMESTAMPTZ NOT NULL DEFAULT now(),
  applied_steps_count INTEGER NOT NULL DEFAULT 0
)`;

async function applyOnce(client: ClientBase, { name, sql }: Migration): Promise<void> {
  const checksum = createHash('sha256').update(sql).digest('hex');
  const { rows } = await client.query<{ checksum: string }>(
    'SELECT checksum FROM _prisma_migrations WHERE migration_name = $1 AND finished_at IS NOT NULL',
    [name],
  );
  if (rows[0]?.checksum === checksum) return;
  if (rows[0]) throw new Error(`This database was given another version of migration ${name}.`);
  await client.query(sql);
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES ($1, $2, $3, now(), 1)`,
    [randomUUID(), checksum, name],
  );
}

/**
 * Applies what is missing, each migration whole or not at all, while other replicas wait.
 * Migrations of a newer release are left alone: they only add.
 */
export async function migrate(client: ClientBase, migrations: Migration[]): Promise<void> {
  for (const migration of migrations) {
    await client.query('BEGIN');
    try {
      await client.query(`SELECT pg_advisory_xact_lock(${LOCK_ID})`);
      await client.query(HISTORY_TABLE);
      await applyOnce(client, migration);
      await client.query('COMMIT');
    } catch (error) {
      await client.query('ROLLBACK');
      throw error;
    }
  }
}
