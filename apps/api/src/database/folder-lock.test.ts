import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '@spillway/testbed';
import { transformWithOxc } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { lockFolder } from './folder-lock';

async function holdInAnotherProcess(folder) {
  const source = readFileSync(new URL('./folder-lock.ts', import.meta.url), 'utf8');
  const { code } = await transformWithOxc(source, 'folder-lock.ts');
  const script = `${code}; await lockFolder(process.argv[1]); console.log('held'); process.stdin.resume()`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, folder]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

test.each([
  ['short', 'data'],
  ['long', 'x'.repeat(150)],
])(
  'a folder with a %s path stays held by a paused process, and not by a killed one',
  async (_, name) => {
    const folder = join(tempDir(), name);
    mkdirSync(folder);
    const holder = await holdInAnotherProcess(folder);
    holder.kill('SIGSTOP');
    await expect(lockFolder(folder)).rejects.toThrow(`Another Spillway is using ${folder}`);
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    const release = await lockFolder(folder);
    await release();
    expect(readdirSync(folder)).toEqual([]);
  },
);

test('of claims made together, at most one wins', async () => {
  const folder = tempDir();
  const claims = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(folder)));
  const won = claims.filter(({ status }) => status === 'fulfilled');
  expect(won.length).toBeLessThanOrEqual(1);
  await won[0]?.value();
});
