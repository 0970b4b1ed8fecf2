import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, runnerImport, type Plugin } from 'vite';

const workspace = join(import.meta.dirname, '../..');
const outDir = join(workspace, 'dist');

/** Adds the database's worker, and removes files of earlier builds without touching the dashboard's. */
const finishOutput: Plugin = {
  name: 'finish-output',
  writeBundle(_options, bundle) {
    for (const file of readdirSync(outDir)) {
      if (file.endsWith('.js') && !(file in bundle)) rmSync(join(outDir, file));
    }
    const worker = 'embedded-worker.js';
    copyFileSync(join(workspace, 'apps/api/src/database', worker), join(outDir, worker));
  },
};

/** For editors. It is not among the dashboard's files, which are served without a credential. */
const policySchema: Plugin = {
  name: 'policy-schema',
  async generateBundle() {
    const path = join(workspace, 'libs/contracts/src/policy/json-schema.ts');
    const { module } = await runnerImport<{ policyJsonSchema(): object }>(path);
    const source = JSON.stringify(module.policyJsonSchema());
    this.emitFile({ type: 'asset', fileName: 'policy.schema.json', source });
  },
};

// Workspace code is inlined; packages stay imports, which the root package.json lists.
export default defineConfig({
  root: workspace,
  resolve: { tsconfigPaths: true },
  plugins: [finishOutput, policySchema],
  build: {
    ssr: true,
    target: 'node20',
    outDir,
    emptyOutDir: false,
    reportCompressedSize: false,
    rolldownOptions: {
      input: {
        cli: 'apps/cli/src/main.ts',
        'demo-shop': 'apps/demo/src/shop/main.ts',
        'text-worker': 'apps/api/src/policies/text-thread.ts',
      },
      // Every file stands beside the others, since they find one another by relative URL.
      output: { chunkFileNames: 'chunk-[hash].js', keepNames: true },
    },
  },
});
