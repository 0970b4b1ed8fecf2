import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyOfTemplate } from './template';
import { workspaceRoot } from './workspace';

/** V8 spends over a second optimising PGlite's start-up code, which a short-lived server never regains. */
export const SHORT_LIVED_FLAGS = ['--wasm-tiering-budget=200000000'];

/** A data folder with an empty embedded database. */
export function preparedDataDir(): Promise<string> {
  const { dependencies } = JSON.parse(readFileSync(join(workspaceRoot(), 'package.json'), 'utf8'));
  return copyOfTemplate(`pglite ${dependencies['@electric-sql/pglite']}`, async (dataDir) => {
    const { PGlite } = await import('@electric-sql/pglite');
    await (await PGlite.create(join(dataDir, 'postgres'))).close();
  });
}
