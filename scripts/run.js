import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const workspace = join(import.meta.dirname, '..');

/** Says what is about to happen, runs it in plain view, and tells whether it succeeded. */
export function attempt(title, command, args = []) {
  console.log(`\n==> ${title}`);
  // On Windows, npm and its programs are batch files.
  const shell = process.platform === 'win32';
  const result = spawnSync(command, args, { cwd: workspace, stdio: 'inherit', shell });
  if (result.error) console.error(result.error.message);
  return result.status === 0;
}

/** As `attempt`, but a failure ends this process. */
export function run(title, command, args) {
  if (attempt(title, command, args)) return;
  console.error(`\nFailed: ${title}`);
  process.exit(1);
}
