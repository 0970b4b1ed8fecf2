import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';

/** Debian keeps Postgres's programs off PATH, in one folder for each major version. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** The full path of the first of `names` that is installed. */
export function findProgram(...names: string[]): string {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).reverse() : [];
  const folders = versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
  const path = [process.env.PATH, '/usr/sbin', ...folders].join(delimiter);
  for (const name of names) {
    const found = which.sync(name, { path, nothrow: true });
    if (found) return found;
  }
  throw new Error(`${names[0]} is not installed. \`npm test\` installs it, or says how to.`);
}
