import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { SHORT_LIVED_FLAGS } from './libs/testbed/src/node-flags.ts';
import base from './tsconfig.base.json' with { type: 'json' };

const alias = Object.entries(base.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path!, import.meta.url)),
}));

const packages = 'apps/e2e/src/packages/*.test.ts';

export default defineConfig({
  resolve: { alias },
  test: {
    // Most suites wait for servers rather than compute, so even two cores are worth three workers.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    // Loading NestJS and Prisma anew for each file would cost more than most files take.
    isolate: false,
    unstubEnvs: true,
    execArgv: SHORT_LIVED_FLAGS,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          // An `exclude` here would override the one that `npm test` passes.
          include: ['{apps,libs}/**/*.test.ts', `!${packages}`],
        },
      },
      {
        // Last and by themselves: installing is heavy, and packing may rebuild dist/ under other tests.
        extends: true,
        test: {
          name: 'packages',
          include: [packages],
          sequence: { groupOrder: 1 },
          testTimeout: 420_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
