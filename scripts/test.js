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

async function inTurn(steps, options) {
  for (const [title, command, ...args] of steps) {
    if (!(await start(title, command, args, options))) failed.push(title);
  }
}

// Tests spend much of their time waiting, so two lines of work fill the cores.
await Promise.all([
  inTurn([['Unit and integration tests', 'vitest', 'run', '--project=main', ...excluded]]),
  inTurn(
    [
      ['Format', 'prettier', '--check', '.'],
      ['Lint', 'eslint', '--max-warnings=0', '.'],
      ['Types', 'tsc', '-p', 'tsconfig.source.json'],
      ['Types of the dashboard', 'tsc', '-p', 'apps/dashboard'],
      ...(hasBrowser ? [['Browser tests', 'playwright', 'test']] : []),
    ],
    { held: true },
  ),
]);
// Last, since packing may rebuild dist/.
await inTurn([['Packages', 'vitest', 'run', '--project=packages', ...excluded]]);
if (failed.length > 0) fail(failed.join(', '));
