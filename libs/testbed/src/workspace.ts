import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The top of this checkout. It is searched for, because the benchmarks bundle this file. */
export function workspaceRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'nx.json'))) {
    if (folder === dirname(folder)) throw new Error('The testbed runs only inside the checkout.');
    folder = dirname(folder);
  }
  return folder;
}

/** This process's environment, less whatever could point a child at a developer's own servers. */
export function cleanEnv(): NodeJS.ProcessEnv {
  const settings = /^(SPILLWAY_.*|DATABASE_URL|REDIS_URL|NODE_ENV)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !settings.test(name)));
}
