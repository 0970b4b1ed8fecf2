import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startChild, type Child } from './child';
import { freePort } from './free-port';
import { findProgram } from './programs';
import { tempDir } from './temp-dir';

export interface RedisServer {
  readonly url: string;
  readonly port: number;
  /** Changes with each `start`. */
  readonly pid: number;
  /** Runs one command and gives the reply as redis-cli prints it. */
  command(...words: (string | number)[]): Promise<string>;
  /** Repeats a command until its reply contains `text`. */
  until(words: (string | number)[], text: string): Promise<void>;
  /** Kills the server. Its keys are lost. */
  stop(): Promise<void>;
  start(): Promise<void>;
  close(): Promise<void>;
}

export interface RedisOptions {
  /** More lines for redis.conf. */
  config?: string[];
  sentinel?: boolean;
}

/** Starts a Redis server of its own on a free loopback port. */
export async function startRedis(options: RedisOptions = {}): Promise<RedisServer> {
  const cwd = tempDir();
  const port = await freePort();
  const file = join(cwd, 'redis.conf');
  const lines = [`port ${port}`, 'bind 127.0.0.1', 'save ""', ...(options.config ?? [])];
  writeFileSync(file, `${lines.join('\n')}\n`);

  let server: Child;
  const command = async (...words: (string | number)[]): Promise<string> => {
    const args = ['-h', '127.0.0.1', '-p', port, ...words].map(String);
    return (await promisify(execFile)(findProgram('redis-cli'), args)).stdout.trim();
  };
  const until = async (words: (string | number)[], text: string): Promise<void> => {
    await server.until(async () => (await command(...words)).includes(text));
  };
  const start = async (): Promise<void> => {
    const args = options.sentinel ? [file, '--sentinel'] : [file];
    server = startChild(findProgram('redis-server'), args, { cwd });
    await until(['INFO', 'server'], `process_id:${server.pid}`);
  };
  const stop = (): Promise<void> => server.close();
  await start();

  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    get pid() {
      return server.pid;
    },
    command,
    until,
    stop,
    start,
    close: stop,
  };
}
