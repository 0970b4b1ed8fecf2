import { Socket } from 'node:net';
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import type { Settings } from '../settings/settings';
import { EmbeddedPostgres } from './embedded-postgres';
import { Prisma, PrismaClient } from './generated/client';
import { MIGRATIONS } from './generated/migrations';
import { migrate } from './migrate';
import { statementNamer } from './statement-names';

export { Prisma };
export type Transaction = Prisma.TransactionClient;

/** Prisma's client. Inside a transaction use only `tx`: the embedded database has one connection. */
export class Database extends PrismaClient {}

export interface OpenDatabase {
  database: Database;
  close(): Promise<void>;
}

function remoteConfig(settings: Settings, queryTimeoutMs: number): pg.PoolConfig {
  return {
    connectionString: settings.databaseUrl,
    application_name: 'spillway',
    // Prisma's adapter writes and reads times without a zone.
    options: '-c timezone=UTC',
    max: 10,
    keepAlive: true,
    connectionTimeoutMillis: queryTimeoutMs / 2,
    // A replica that dies in a transaction must not keep its locks.
    idle_in_transaction_session_timeout: queryTimeoutMs * 3,
  };
}

/**
 * Postgres cancels a slow query itself; a connection silent for longer is dead, and is dropped.
 * `pg`'s own `query_timeout` would put it back in the pool, perhaps in the middle of a transaction.
 */
function queryDeadlines(timeoutMs: number): pg.PoolConfig {
  return {
    statement_timeout: timeoutMs,
    idleTimeoutMillis: timeoutMs,
    stream: () => {
      const socket = new Socket();
      return socket.setTimeout(timeoutMs * 1.2, () => socket.destroy());
    },
  };
}

async function prepare(config: pg.ClientConfig): Promise<void> {
  const client = new pg.Client(config).on('error', () => {});
  try {
    await client.connect();
    await migrate(client, MIGRATIONS);
  } catch (cause) {
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot prepare the database: ${message || code}`, { cause });
  } finally {
    await client.end();
  }
}

/**
 * The embedded database has no background processes, so left alone it would keep every dead row
 * and all of its write-ahead log.
 */
function startUpkeep(pool: pg.Pool, settings: Settings): Periodic {
  const log = new OutageLog(Database.name, 'Upkeep of the embedded database');
  const upkeep = new Periodic(settings.intervalMs('upkeep', 5 * 60_000), log, async () => {
    const { rows } = await pool.query<{ name: string }>(
      "SELECT quote_ident(tablename) AS name FROM pg_tables WHERE schemaname = 'public'",
    );
    // A table at a time, so that other queries get their turns in between.
    for (const { name } of rows) await pool.query(`VACUUM ANALYZE ${name}`);
    await pool.query('CHECKPOINT');
  });
  void upkeep.run();
  return upkeep;
}

/** Connects to `DATABASE_URL`, or else starts the embedded database, and migrates it. */
export async function openDatabase(settings: Settings): Promise<OpenDatabase> {
  const timeoutMs = settings.intervalMs('queryTimeout', 10_000);
  const embedded = settings.databaseUrl ? null : await EmbeddedPostgres.open(settings.dataDir);
  const config = embedded?.poolConfig ?? remoteConfig(settings, timeoutMs);
  await prepare(config).catch(async (error: unknown) => {
    await embedded?.close();
    throw error;
  });
  const pool = new pg.Pool(embedded ? config : { ...config, ...queryDeadlines(timeoutMs) });
  // A connection that breaks fails its query, and the pool makes another.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const database = new Database({
    adapter: new PrismaPg(pool, embedded ? { statementNameGenerator: statementNamer() } : {}),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: timeoutMs, timeout: timeoutMs * 3 },
  });
  const upkeep = embedded && startUpkeep(pool, settings);
  return {
    database,
    async close() {
      await upkeep?.stop();
      await database.$disconnect();
      await pool.end();
      await embedded?.close();
    },
  };
}
