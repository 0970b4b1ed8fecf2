import { execFile } from 'node:child_process';
import { chownSync } from 'node:fs';
import { promisify } from 'node:util';
import pg from 'pg';
import { startChild, type Child } from './child';
import { freePort } from './free-port';
import { findProgram } from './programs';
import { tempDir } from './temp-dir';

const NOBODY = 65_534;

export interface Postgres {
  readonly url: string;
  readonly port: number;
  /** Makes an empty database and gives its URL. */
  createDatabase(): Promise<string>;
  /** Cuts every connection and shuts down. The data stays for `start`. */
  stop(): Promise<void>;
  start(): Promise<void>;
  close(): Promise<void>;
}

/** Starts a Postgres server of its own on a free loopback port. */
export async function startPostgres({ fsync = false } = {}): Promise<Postgres> {
  const cwd = tempDir();
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  await promisify(execFile)(
    findProgram('initdb'),
    ['-D', 'data', '-U', 'spillway', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    { cwd, ...user },
  );

  const port = await freePort();
  const urlOf = (database: string): string => `postgresql://spillway@127.0.0.1:${port}/${database}`;
  const query = async (sql: string): Promise<unknown> => {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    return client.query(sql).finally(() => client.end());
  };

  let server: Child;
  const start = async (): Promise<void> => {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
    server = startChild(findProgram('postgres'), [...args, '-c', `fsync=${fsync}`], {
      cwd,
      ...user,
      endSignal: 'SIGQUIT',
    });
    await server.until(() => query('SELECT 1'));
  };
  await start();

  let databases = 0;
  return {
    url: urlOf('postgres'),
    port,
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(`CREATE DATABASE ${name} TEMPLATE template0`);
      return urlOf(name);
    },
    stop: async () => void (await server.kill('SIGINT')),
    start,
    close: () => server.close(),
  };
}
