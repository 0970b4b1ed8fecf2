import { readFileSync, statSync, type BigIntStats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { checkTemplate, LIMITS, parseText, validatePolicy, type Policy } from '@spillway/contracts';
import { messageOf } from '../logger';

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** A write changes the times, and a rename or a swapped link the inode. */
function versionOf({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return [dev, ino, size, mtimeNs, ctimeNs].join();
}

/** A policy file, as last read. */
export class PolicyFile {
  #read: string | undefined;
  #seen: string | undefined;

  constructor(readonly path: string) {}

  /** Throws when the file is missing or invalid. */
  read(): Policy {
    this.#read = undefined;
    const stats = statSync(this.path, { bigint: true });
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > LIMITS.policyBytes) {
      throw new Error(`it is past the limit of ${LIMITS.policyBytes / 2 ** 20} MB`);
    }
    const bytes = readFileSync(this.path);
    this.#read = versionOf(stats);
    return parseText(UTF8.decode(bytes), (value) => checkTemplate(validatePolicy(value)));
  }

  /**
   * Whether it has changed, and has been left alone since the last call: the first half of a policy
   * that is still being written can be a valid one. Unlike file events, asking by path also works
   * across renames, links and network mounts.
   */
  async isDue(): Promise<boolean> {
    const before = this.#seen;
    this.#seen = await stat(this.path, { bigint: true }).then(versionOf, messageOf);
    return this.#seen === before && this.#seen !== this.#read;
  }
}
