// `npm test`. It runs before anything is installed, so packages are imported only after that step.
import { installPackages } from './packages.js';
import { fail, run, start } from './run.js';

installPackages();
const { installPrograms } = await import('./programs.js');
const { suitesUsing } = await import('./suites.js');

const { missing, advice } = installPrograms();
const leftOut = missing.length > 0 ? suitesUsing(missing.map(({ usedBy }) => usedBy)) : [];
if (missing.length > 0) {
  const problem = `\nMissing programs: ${missing.map(({ name }) => name).join(', ')}. ${advice}`;
  console.error(problem);
  if (process.env.CI) {
    console.error('In CI no suite is left out, so this is a failure.');
    process.exit(1);
  }
  process.on('exit', () => {
    console.error(`\nThese suites did not run:\n  ${leftOut.join('\n  ')}\n${problem}`);
  });
}

// Nx also leaves its project graph behind, without which ESLint would skip the rule on imports.
run('Build', 'npm', ['run', 'build']);

const excluded = leftOut.map((file) => `--exclude=${file}`);
// The specs share one fixture, so they run all or none.
const hasBrowser = !leftOut.some((file) => file.endsWith('.spec.ts'));
const failed = [];

async function step(title, command, args, options) {
  if (!(await start(title, command, args, options))) failed.push(title);
}

async function checkSource() {
  const held = { held: true };
  await step('Format', 'prettier', ['--check', '.'], held);
  await step('Lint', 'eslint', ['--max-warnings=0', '.'], held);
  await step('Types', 'tsc', ['-p', 'tsconfig.source.json'], held);
  await step('Types of the dashboard', 'tsc', ['-p', 'apps/dashboard'], held);
}

// The browser tests run one at a time, which leaves a core for the source.
await Promise.all([hasBrowser && step('Browser tests', 'playwright', ['test']), checkSource()]);
await step('Unit and integration tests', 'vitest', ['run', ...excluded]);
if (failed.length > 0) fail(failed.join(', '));
