import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Imports run one way. Each layer names the layers it may use. */
const layers = {
  contracts: [],
  engine: ['contracts'],
  quota: ['contracts', 'engine'],
  sdk: ['contracts', 'engine', 'quota'],
  importers: ['contracts'],
  browser: ['contracts', 'engine', 'importers'],
  app: ['contracts', 'engine', 'quota', 'sdk', 'importers'],
  entry: ['contracts', 'engine', 'quota', 'sdk', 'importers', 'app'],
  testbed: [],
};

const boundaries = (extra) => [
  'error',
  {
    depConstraints: Object.entries(layers).map(([layer, allowed]) => ({
      sourceTag: `layer:${layer}`,
      onlyDependOnLibsWithTags: [...allowed, ...extra].map((name) => `layer:${name}`),
    })),
  },
];

export default defineConfig(
  globalIgnores(['**/dist', '**/generated', '.nx', 'test-results', 'playwright-report']),
  js.configs.recommended,
  tseslint.configs.strict,
  {
    plugins: { '@nx': nx },
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
    rules: {
      '@nx/enforce-module-boundaries': boundaries([]),
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // With noUncheckedIndexedAccess on, `!` marks an index that is known to be in range.
      '@typescript-eslint/no-non-null-assertion': 'off',
      eqeqeq: ['error', 'smart'],
    },
  },
  {
    files: ['**/src/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts', '**/*.spec.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['**/*.test.ts', '**/test/**', 'apps/e2e/**', 'apps/bench/**'],
    rules: { '@nx/enforce-module-boundaries': boundaries(['testbed']) },
  },
  { files: ['apps/dashboard/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
);
