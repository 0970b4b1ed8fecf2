// `npm run faults`. The run is TypeScript that the test suite shares, so Vite loads it.
import { join } from 'node:path';
import { runnerImport } from 'vite';
import { workspace } from './run.js';

const { module } = await runnerImport(join(workspace, 'apps/e2e/src/faults/command.ts'), {
  resolve: { tsconfigPaths: true },
});
process.exit(await module.main(process.argv.slice(2)));
