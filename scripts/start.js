// `npm start`. It runs before anything is installed, so it imports only Node's own modules.
import { installPackages } from './packages.js';
import { run } from './run.js';

installPackages();
run('Building what has changed', 'npm', ['run', 'build']);

console.log('\n==> Starting the demo');
// In this same process, so that a signal has no further hop to make.
process.argv.splice(2, 0, 'demo');
await import('../dist/cli.js');
