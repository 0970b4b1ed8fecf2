import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { defineConfig } from 'vite';

const workspace = join(import.meta.dirname, '../..');
const outDir = join(workspace, 'dist');

// Workspace code is inlined; packages stay imports, which the root package.json lists.
export default defineConfig({
  root: workspace,
  resolve: { tsconfigPaths: true },
  plugins: [
    {
      name: 'embedded-worker',
      writeBundle: () =>
        copyFile(
          join(workspace, 'apps/api/src/database/embedded-worker.js'),
          join(outDir, 'embedded-worker.js'),
        ),
    },
  ],
  build: {
    ssr: true,
    target: 'node20',
    outDir,
    // The dashboard's build shares this folder.
    emptyOutDir: false,
    reportCompressedSize: false,
    rolldownOptions: {
      input: { cli: 'apps/cli/src/main.ts', 'demo-shop': 'apps/demo/src/shop/main.ts' },
      // Every file stands beside the others, since they find one another by relative URL.
      output: { chunkFileNames: 'cli-[name].js', keepNames: true },
    },
  },
});
