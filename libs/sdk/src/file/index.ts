import { resolve } from 'node:path';
import { canonicalJson, PolicyError, type Policy } from '@spillway/contracts';
import { z } from 'zod';
import { Log, messageOf } from '../logger';
import { readOptions, type SpillwayOptions } from '../options';
import { Spillway, type SpillwayStatus } from '../spillway';
import { PolicyFile } from './policy-file';

export interface PolicyFileOptions extends Omit<SpillwayOptions, 'policy' | 'url' | 'token'> {
  /** How often the file is looked at; `false` reads it once. 500 unless given. */
  watchMs?: number | false;
}

const standalone = z.undefined('is not for a policy file').optional();
const optionsSchema = z.looseObject({
  watchMs: z.union([z.int().min(10).max(3_600_000), z.literal(false)]).default(500),
  policy: standalone,
  url: standalone,
  token: standalone,
});

class FileSpillway extends Spillway {
  readonly #file: PolicyFile;
  readonly #log: Log;
  #policy: string;
  #error: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(file: PolicyFile, policy: Policy, options: SpillwayOptions, watchMs: number | false) {
    super({ service: policy.service, ...options, policy });
    this.#file = file;
    this.#log = new Log(options.logger);
    this.#policy = canonicalJson(policy);
    if (watchMs) this.#timer = setTimeout(() => void this.#look(), watchMs).unref();
  }

  override status(): SpillwayStatus {
    const status = super.status();
    return { ...status, error: this.#error ?? status.error };
  }

  override close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return super.close();
  }

  async #look(): Promise<void> {
    if ((await this.#file.isDue()) && this.#timer) this.#reload();
    this.#timer?.refresh();
  }

  #reload(): void {
    const { path } = this.#file;
    try {
      const policy = this.#file.read();
      const text = canonicalJson(policy);
      this.#error = undefined;
      if (text !== this.#policy) this.update(policy);
      this.#policy = text;
      this.#log.recovered('file', `${path} is good again`);
    } catch (error) {
      this.#error = `${path} cannot be used: ${messageOf(error)}`;
      this.#log.trouble('file', `${this.#error}. The last good rules stay in force`);
    }
  }
}

/**
 * A standalone `Spillway` that enforces a YAML or JSON file, and follows its edits. It throws if the
 * file is missing or invalid now. A later fault keeps the last good rules, and shows in `status()`.
 */
export function fromPolicyFile(path: string, options: PolicyFileOptions = {}): Spillway {
  const { watchMs, ...rest } = readOptions('fromPolicyFile', optionsSchema, options);
  const file = new PolicyFile(resolve(path));
  let policy;
  try {
    policy = file.read();
  } catch (error) {
    const message = `${file.path} cannot be used: ${messageOf(error)}`;
    throw error instanceof PolicyError
      ? Object.assign(error, { message })
      : new Error(message, { cause: error });
  }
  return new FileSpillway(file, policy, rest, watchMs);
}
