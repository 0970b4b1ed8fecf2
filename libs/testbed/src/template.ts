import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tempDir } from './temp-dir';

/**
 * A copy of the folder that `fill` makes. Copying an empty database is several times quicker than
 * making one, so the original is kept for other processes and runs with the same `version`.
 */
export async function copyOfTemplate(
  version: string,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const name = createHash('sha256').update(`${version} ${userInfo().uid}`).digest('hex');
  const template = join(tmpdir(), `spillway-template-${name.slice(0, 12)}`);
  if (!existsSync(template)) {
    const draft = await mkdtemp(`${template}-`);
    await fill(draft);
    // Another process may have got there first.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }));
  }
  const copy = tempDir();
  // Node's own `cp` does not keep owners.
  await promisify(execFile)('cp', ['-Rp', `${template}/.`, copy]);
  return copy;
}
