import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { workspaceRoot } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { blocksIn, pages } from './pages';

const helps = new Map<string, Promise<string>>();

function helpOf(command: string[]) {
  const args = [join(workspaceRoot(), 'dist/cli.js'), ...command, '--help'];
  const key = command.join(' ');
  if (!helps.has(key))
    helps.set(
      key,
      promisify(execFile)(process.execPath, args).then(({ stdout }) => stdout),
    );
  return helps.get(key)!;
}

test('every command line names a command and options that exist', async () => {
  const sources = [
    ...blocksIn('sh', 'console').map(({ code }) => code),
    ...pages.flatMap(({ prose }) => prose.match(/(?<=`)spillway [^`]+/g) ?? []),
  ];
  const lines = sources.flatMap(
    (code) => code.match(/(?<=^(?:\$ |\w+=\S+ )?|\| )spillway [a-z][^|#"\n]*/gm) ?? [],
  );
  expect(lines.length).toBeGreaterThan(30);
  for (const line of lines) {
    const words = line.trim().split(/\s+/).slice(1);
    const command = words.slice(0, (await helpOf([words[0]])).includes('[command]') ? 2 : 1);
    const help = await helpOf(command);
    // For a command that it does not know, it prints the help of the one above.
    expect.soft(help, line).toContain(`Usage: spillway ${command.join(' ')} `);
    const options = help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm);
    for (const word of words.filter((one) => one.startsWith('--'))) {
      expect.soft(options, line).toContain(word);
    }
  }
});
