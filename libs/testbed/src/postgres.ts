import { execFile } from 'node:child_process';
import { chownSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import pg from 'pg';
import { startChild, type Child } from './child';
import { freePort } from './free-port';
import { findProgram } from './programs';
import { copyOfTemplate } from './template';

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
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const initdb = findProgram('initdb');
  const cwd = await copyOfTemplate(`${initdb} ${statSync(initdb).mtimeMs}`, (folder) => {
    if (user) chownSync(folder, user.uid, user.gid);
    const flags = ['-U', 'spillway', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
    return promisify(execFile)(initdb, ['-D', 'data', ...flags], { cwd: folder, ...user });
  });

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
