import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { PoolConfig } from 'pg';
import { EmbeddedSocket } from './embedded-socket';
import { lockFolder } from './folder-lock';

/** PGlite in a locked folder, on a worker thread. */
export class EmbeddedPostgres {
  private readonly exited: Promise<unknown>;

  private constructor(
    private readonly worker: Worker,
    private readonly syncs: Int32Array,
    private readonly unlock: () => Promise<void>,
  ) {
    // The worker's errors get no listener: without its database the process should end.
    this.exited = new Promise((resolve) => worker.once('exit', resolve));
  }

  static async open(dataDir: string): Promise<EmbeddedPostgres> {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const unlock = await lockFolder(dataDir);
    const folder = join(dataDir, 'postgres');
    const syncs = new Int32Array(new SharedArrayBuffer(4));
    const worker = new Worker(new URL('./embedded-worker.js', import.meta.url), {
      workerData: { folder, syncs },
      execArgv: [],
    });
    try {
      await once(worker, 'message');
    } catch (cause) {
      await unlock();
      const { message } = cause as Error;
      throw new Error(`Cannot open the database in ${folder}: ${message}`, { cause });
    }
    return new EmbeddedPostgres(worker, syncs, unlock);
  }

  /** How many times it has flushed a file to the disk. */
  get syncCount(): number {
    return Atomics.load(this.syncs, 0);
  }

  /** PGlite has one session, so the pool has one connection and queues for it. */
  get poolConfig(): PoolConfig {
    return {
      max: 1,
      idleTimeoutMillis: 0,
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      stream: () => {
        const { port1, port2 } = new MessageChannel();
        this.worker.postMessage({ port: port2 }, [port2]);
        return new EmbeddedSocket(port1);
      },
    };
  }

  async close(): Promise<void> {
    this.worker.postMessage({});
    await this.exited;
    await this.unlock();
  }
}
