import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { workspace } from './run.js';

/** The text of a file, and of every file that it reaches through relative imports. */
function sourcesOf(file, sources = new Map()) {
  if (sources.has(file) || !existsSync(file)) return sources;
  const text = readFileSync(file, 'utf8');
  sources.set(file, text);
  for (const { fileName } of ts.preProcessFile(text).importedFiles) {
    if (fileName.startsWith('.')) sourcesOf(join(dirname(file), `${fileName}.ts`), sources);
  }
  return sources;
}

/** The test files, relative to the workspace, whose code matches one of the patterns. */
export function suitesUsing(patterns) {
  return ['apps', 'libs']
    .flatMap((top) =>
      readdirSync(join(workspace, top), { recursive: true }).map((file) => join(top, file)),
    )
    .filter((file) => /\.(test|spec)\.ts$/.test(file) && !file.includes('node_modules'))
    .filter((file) =>
      [...sourcesOf(join(workspace, file)).values()].some((text) =>
        patterns.some((pattern) => pattern.test(text)),
      ),
    );
}
