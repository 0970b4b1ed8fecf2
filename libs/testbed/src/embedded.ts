import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyOfTemplate } from './template';
import { workspaceRoot } from './workspace';

/** A data folder with an empty embedded database. */
export function preparedDataDir(): Promise<string> {
  const { dependencies } = JSON.parse(readFileSync(join(workspaceRoot(), 'package.json'), 'utf8'));
  return copyOfTemplate(`pglite ${dependencies['@electric-sql/pglite']}`, async (dataDir) => {
    const { PGlite } = await import('@electric-sql/pglite');
    await (await PGlite.create(join(dataDir, 'postgres'))).close();
  });
}
