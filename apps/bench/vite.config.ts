import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const at = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const sources = readdirSync(at('src'), { recursive: true, encoding: 'utf8' });

export default defineConfig({
  root: at('.'),
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  build: {
    ssr: true,
    target: 'node20',
    rolldownOptions: {
      input: sources
        .filter((file) => /^main\.ts$|\.case\.ts$/.test(file))
        .map((file) => at(`src/${file}`)),
      // The SDK is measured as it ships, from its own build.
      external: [/^@spillway\/sdk/],
      output: {
        preserveModules: true,
        preserveModulesRoot: at('src'),
        entryFileNames: '[name].js',
      },
    },
  },
});
