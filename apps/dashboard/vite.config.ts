import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { defineConfig, runnerImport, type Plugin } from 'vite';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Editors send no credential, so the policy's JSON Schema is one of the static files. */
const policySchema: Plugin = {
  name: 'policy-schema',
  async generateBundle() {
    const path = here('../../libs/contracts/src/policy/json-schema.ts');
    const { module } = await runnerImport<{ policyJsonSchema(): object }>(path);
    const source = JSON.stringify(module.policyJsonSchema());
    this.emitFile({ type: 'asset', fileName: 'policy.schema.json', source });
  },
};

export default defineConfig({
  root: here('.'),
  plugins: [react(), policySchema],
  resolve: {
    alias: {
      '@spillway/contracts': here('../../libs/contracts/src/index.ts'),
      '@spillway/engine/layers': here('../../libs/engine/src/layers.ts'),
      '@spillway/importers': here('../../libs/importers/src/index.ts'),
    },
  },
  build: {
    outDir: here('../../dist/dashboard'),
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
  },
  server: {
    // The Host header is passed on as it is, so the API sees one origin.
    proxy: { '/api': { target: process.env.SPILLWAY_URL ?? 'http://127.0.0.1:7480', ws: true } },
  },
});
