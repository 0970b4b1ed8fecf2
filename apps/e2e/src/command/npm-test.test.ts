import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir, workspaceRoot } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { attempt } from '../../test/run';

const GIT_SUITE = 'apps/e2e/src/packages/git-url.test.ts';

/** Runs the script where git is missing, and every tool only says how it was called. */
function npmTest(env: object) {
  const bin = tempDir();
  for (const name of 'apt-get env sudo npm prettier eslint tsc vitest playwright'.split(' ')) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho "ran ${name} $*"\n`, { mode: 0o755 });
  }
  return attempt(process.execPath, ['scripts/test.js'], workspaceRoot(), { ...env, PATH: bin });
}

test('a program that cannot be installed leaves out its suites, by name', async () => {
  const { code, output } = await npmTest({ CI: undefined });
  expect(output).toMatch(/ran .*apt-get install .*\bgit\b/);
  expect(output).toMatch(/To install them, run:\n.*apt-get install .*\bgit\b/);
  expect(/^ran vitest .*/m.exec(output)![0]).toContain(`--exclude=${GIT_SUITE}`);
  const [, leftOut] = output.split('These suites did not run:');
  expect(leftOut).toContain(GIT_SUITE);
  expect(leftOut).not.toContain('libs/engine');
  expect(code).toBe(0);
});

test('in CI that is a failure', async () => {
  const { code, output } = await npmTest({ CI: 'true' });
  expect(output).toContain('In CI no suite is left out');
  expect(output).not.toContain('ran vitest');
  expect(code).toBe(1);
});
