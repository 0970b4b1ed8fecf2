import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const workspace = join(import.meta.dirname, '..');

// On Windows, npm and its programs are batch files.
const options = { cwd: workspace, shell: process.platform === 'win32' };

/** Says what is about to happen, runs it in plain view, and tells whether it succeeded. */
export function attempt(title, command, args = []) {
  console.log(`\n==> ${title}`);
  const result = spawnSync(command, args, { ...options, stdio: 'inherit' });
  if (result.error) console.error(result.error.message);
  return result.status === 0;
}

export function fail(title) {
  console.error(`\nFailed: ${title}`);
  process.exit(1);
}

/** As `attempt`, but a failure ends this process. */
export function run(title, command, args) {
  if (!attempt(title, command, args)) fail(title);
}

/** As `attempt`, beside other steps. With `held`, its output is printed in one piece at its end. */
export function start(title, command, args, { held = false } = {}) {
  const output = [`\n==> ${title}\n`];
  if (!held) process.stdout.write(output.pop());
  const child = spawn(command, args, { ...options, stdio: held ? 'pipe' : 'inherit' });
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => output.push(text));
  }
  child.on('error', (error) => output.push(`${error.message}\n`));
  return new Promise((resolve) => {
    child.on('close', (code) => process.stdout.write(output.join(''), () => resolve(code === 0)));
  });
}
