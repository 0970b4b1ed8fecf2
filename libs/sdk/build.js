// Builds the package: ESM, CommonJS and types, with the workspace's private libraries inlined.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { build } from 'vite';
import manifest from './package.json' with { type: 'json' };

const root = import.meta.dirname;
const base = JSON.parse(readFileSync(join(root, '../../tsconfig.base.json'), 'utf8'));
const dir = join(root, 'dist');
/** An entry for each of the manifest's exports, from where tsconfig.base.json says that it is. */
const input = Object.fromEntries(
  Object.keys(manifest.exports)
    .filter((path) => path !== './package.json')
    .map((path) => {
      const [source] = base.compilerOptions.paths[manifest.name + path.slice(1)] ?? [];
      if (!source) throw new Error(`tsconfig.base.json has no path for the export "${path}".`);
      return [path.slice(2) || 'index', join(root, '../..', source)];
    }),
);
const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

const external = (id) => !/^(\.|\0|@spillway\/|@oxc-project\/)/.test(id) && !isAbsolute(id);

/** A package that the manifest does not list would be missing where the SDK is installed. */
const checkImports = {
  name: 'check-imports',
  generateBundle(_options, bundle) {
    for (const id of Object.values(bundle).flatMap((chunk) => chunk.imports)) {
      const listed = declared.some((name) => `${id}/`.startsWith(`${name}/`));
      if (listed || isBuiltin(id) || id in bundle) continue;
      throw new Error(`The SDK imports "${id}", which libs/sdk/package.json does not list.`);
    }
  },
};

const files = (extension) => ({
  entryFileNames: `[name].${extension}`,
  chunkFileNames: `shared-[hash].${extension}`,
});

await build({
  configFile: false,
  root,
  resolve: { tsconfigPaths: true },
  plugins: [checkImports],
  build: {
    ssr: true,
    // Any lower, and class fields turn into helper calls on the hot path.
    target: 'node20',
    outDir: dir,
    reportCompressedSize: false,
    rolldownOptions: {
      input,
      external,
      // Leaves out the schemas that only the control plane uses.
      treeshake: { moduleSideEffects: false },
      output: [
        // V8 folds a top-level `const` into optimised code, and must load a `var` each time.
        { format: 'es', topLevelVar: false, ...files('js') },
        { format: 'cjs', topLevelVar: false, ...files('cjs') },
      ],
    },
  },
});

const types = await rollup({
  input,
  external,
  treeshake: { moduleSideEffects: false },
  plugins: [
    checkImports,
    dts({ tsconfig: join(root, 'tsconfig.json'), compilerOptions: { incremental: false } }),
  ],
});
await types.write({ dir, ...files('d.ts') });
await types.write({ dir, ...files('d.cts') });
