import { fileURLToPath } from 'node:url';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: here('.'),
  plugins: [react()],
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
