// Stands in for the built file of this name when the server runs from source, as in tests:
// a worker thread cannot load TypeScript by itself.
import { join } from 'node:path';
import { runnerImport } from 'vite';

await runnerImport(join(import.meta.dirname, 'text-thread.ts'), {
  root: join(import.meta.dirname, '../../../..'),
  resolve: { tsconfigPaths: true },
});
