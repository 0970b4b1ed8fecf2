import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { EmbeddedPostgres } from '../src/database/embedded-postgres';

const { dependencies } = createRequire(import.meta.url)('../../../package.json');
const version = createHash('sha256')
  .update(`${dependencies['@electric-sql/pglite']} ${userInfo().uid}`)
  .digest('hex');
const template = join(tmpdir(), `spillway-template-${version.slice(0, 12)}`);

const emptyDir = () => mkdtemp(join(tmpdir(), 'spillway-data-'));

/** A data folder with an empty database. Copying one is several times quicker than making one. */
export async function preparedDataDir() {
  if (!existsSync(template)) {
    const draft = await emptyDir();
    await (await EmbeddedPostgres.open(draft)).close();
    // Another test file may have got there first.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }));
  }
  const dataDir = await emptyDir();
  await cp(template, dataDir, { recursive: true });
  return dataDir;
}
