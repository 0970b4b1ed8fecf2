import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';

/** Debian keeps Postgres's programs off PATH, in one folder for each major version. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

const OTHER_FOLDERS = [
  '/usr/sbin',
  '/usr/libexec/docker/cli-plugins',
  '/opt/homebrew/opt/postgresql@17/bin',
  '/usr/local/opt/postgresql@17/bin',
  '/Applications/Google Chrome.app/Contents/MacOS',
];

/** In order of preference. The headless shell is the same engine for far less CPU. */
const NAMES: Record<string, string[]> = {
  chromium: [
    'chromium-headless-shell',
    'chromium',
    'chromium-browser',
    'google-chrome',
    'Google Chrome',
  ],
};

/** The full path of a program, if it is installed. */
export function lookForProgram(name: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).reverse() : [];
  const postgres = versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
  const path = [process.env.PATH, ...postgres, ...OTHER_FOLDERS].join(delimiter);
  return (NAMES[name] ?? [name])
    .map((candidate) => which.sync(candidate, { path, nothrow: true }))
    .find((found) => found !== null);
}

/** The full path of a program that must be installed. */
export function findProgram(name: string): string {
  const found = lookForProgram(name);
  if (found) return found;
  throw new Error(`${name} is not installed. \`npm test\` installs it, or says how to.`);
}
