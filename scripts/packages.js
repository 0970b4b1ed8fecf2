import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, workspace } from './run.js';

function packagesIn(lockFile) {
  const path = join(workspace, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** Installs the locked npm packages, unless npm's own record shows that they are all there. */
export function installPackages() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const complete = Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      optional || !path.includes('node_modules/') || installed[path]?.version === version,
  );
  if (complete) return;
  // No package needs its install script, and the build is a step of its own.
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
  run('Installing npm packages (a few minutes the first time)', 'npm', ['ci', ...flags]);
}
