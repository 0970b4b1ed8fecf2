// `npm test`. It runs before anything is installed, so packages are imported only after that step.
import { installPackages } from './packages.js';
import { run } from './run.js';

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

run('Format', 'prettier', ['--check', '.']);
run('Lint', 'eslint', ['--max-warnings=0', '--ignore-pattern={apps,libs}/', '.']);
run('Lint and types of each project', 'nx', ['run-many', '-t', 'lint', 'typecheck']);
run('Build', 'npm', ['run', 'build']);
run('Unit and integration tests', 'vitest', ['run', ...leftOut.map((file) => `--exclude=${file}`)]);
// The specs share one fixture, so they run all or none.
if (!leftOut.some((file) => file.endsWith('.spec.ts')))
  run('Browser tests', 'playwright', ['test']);
