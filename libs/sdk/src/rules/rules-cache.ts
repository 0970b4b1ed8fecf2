import { createHash, randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import {
  LIMITS,
  serviceId,
  snapshotEnvelopeSchema,
  validateWith,
  type ServiceRef,
} from '@spillway/contracts';
import { z } from 'zod';
import { messageOf, type Log } from '../logger';
import type { Settings } from '../options';

const DEBOUNCE_MS = 100;
const FOLDER = { recursive: true, mode: 0o700 };
const FILE = { flag: 'wx', mode: 0o600, flush: true };

const entrySchema = z.object({
  snapshot: snapshotEnvelopeSchema,
  confirmedAtMs: z.number(),
  /** So that an instance which restarts during an outage still takes only its share of a limit. */
  instances: z.int().min(1),
});
type Entry = z.infer<typeof entrySchema>;

function cachePath({ url, redis, cacheDir }: Settings, service: ServiceRef): string {
  // Without its password, so that changing that does not lose the cache.
  const origin = url ?? (typeof redis === 'string' ? redis.replace(/\/\/.*@/, '//') : 'redis');
  const id = createHash('sha256').update(`${origin.replace(/\/+$/, '')} ${serviceId(service)}`);
  const folder =
    cacheDir || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'spillway');
  const name = `${service.environment}.${service.service}.${id.digest('hex').slice(0, 16)}.json`;
  return resolve(folder, name);
}

/** The last good rules, in an owner-only file. A disk that cannot be used is only a warning. */
export class RulesCache {
  /** The debounce keeps no process alive, so what it still holds is written on the way out. */
  static readonly #unsaved = new Map<RulesCache, Entry>();

  static #onExit(): void {
    for (const [cache, entry] of RulesCache.#unsaved) cache.#writeNow(entry);
  }

  readonly #path: string | undefined;
  #exists = false;
  #timer: NodeJS.Timeout | undefined;
  #writing = Promise.resolve();

  constructor(
    settings: Settings,
    service: ServiceRef,
    private readonly log: Log,
  ) {
    try {
      this.#path = cachePath(settings, service);
    } catch (error) {
      this.#failed(error);
    }
  }

  /** Hands the entry, if there is one, to `use`, which may throw to say that it is no good. */
  read(use: (entry: Entry) => void): void {
    if (!this.#path || !existsSync(this.#path)) return;
    try {
      const stats = statSync(this.#path);
      if (stats.uid !== 0 && stats.uid !== process.getuid?.()) {
        throw new Error('it belongs to another user');
      }
      if (!stats.isFile() || stats.size > 4 * LIMITS.policyBytes) {
        throw new Error('it is not a cache file');
      }
      const text = new TextDecoder().decode(readFileSync(this.#path));
      use(validateWith(entrySchema, JSON.parse(text)));
      this.#exists = true;
    } catch (error) {
      this.log.trouble('cache', `the cache ${this.#path} was ignored: ${messageOf(error)}`);
    }
  }

  /** The first rules are written at once, since a crash would otherwise leave none at all. */
  save(entry: Entry): void {
    if (!this.#path) return;
    if (!this.#exists) {
      this.#exists = true;
      return this.#writeNow(entry);
    }
    if (RulesCache.#unsaved.size === 0) process.on('exit', RulesCache.#onExit);
    RulesCache.#unsaved.set(this, entry);
    this.#timer ??= setTimeout(() => this.flush(), DEBOUNCE_MS).unref();
  }

  /** Resolves when all that was saved is on disk. Never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#writing = this.#writing.then(async () => {
      const unsaved = RulesCache.#unsaved;
      const entry = unsaved.get(this);
      if (!entry) return;
      await this.#write(entry).catch((error: unknown) => this.#failed(error));
      if (unsaved.get(this) === entry) unsaved.delete(this);
      if (unsaved.size === 0) process.off('exit', RulesCache.#onExit);
    });
    return this.#writing;
  }

  async #write(entry: Entry): Promise<void> {
    const draft = `${this.#path}.${randomUUID()}`;
    await mkdir(dirname(draft), FOLDER);
    try {
      await writeFile(draft, JSON.stringify(entry), FILE);
      await rename(draft, this.#path!);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }

  #writeNow(entry: Entry): void {
    const draft = `${this.#path}.${randomUUID()}`;
    try {
      mkdirSync(dirname(draft), FOLDER);
      try {
        writeFileSync(draft, JSON.stringify(entry), FILE);
        renameSync(draft, this.#path!);
      } finally {
        rmSync(draft, { force: true });
      }
    } catch (error) {
      this.#failed(error);
    }
  }

  #failed(error: unknown): void {
    // The code alone, since the message holds a file name that is new each time.
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    const where = this.#path ? dirname(this.#path) : 'the home folder';
    this.log.trouble('cache', `cannot cache rules in ${where} (${cause}); set cacheDir`);
  }
}
