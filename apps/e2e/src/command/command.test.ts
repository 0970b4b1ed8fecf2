import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { freePort, preparedDataDir, spawnApi, tempDir, workspaceRoot } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { attempt } from '../../test/run';

const spillway = (args: string[], env = {}) =>
  attempt(process.execPath, [join(workspaceRoot(), 'dist/cli.js'), ...args], tempDir(), env);

test.each([
  [[], /serve[^]*demo/],
  [['serv'], /Did you mean serve/],
  [['serve', '--port', '70000'], /A port is a whole number from 0 to 65535/],
  [['demo', '--port', 'eighty'], /A port is a whole number/],
  [['serve', '--host', ''], /must not be empty/],
])('%j fails and says why', async (args, message) => {
  expect(await spillway(args)).toEqual({ code: 1, output: expect.stringMatching(message) });
});

test('a bad setting is one line, with no stack and without its value', async () => {
  expect(await spillway(['serve'], { SPILLWAY_ADMIN_TOKEN: 'hunter2' })).toEqual({
    code: 1,
    output: 'error: SPILLWAY_ADMIN_TOKEN must be 32 characters or more.\n',
  });
});

test('the package holds the JSON Schema that the command prints', async () => {
  const shipped = readFileSync(join(workspaceRoot(), 'dist/policy.schema.json'), 'utf8');
  expect(JSON.parse(shipped)).toEqual(JSON.parse((await spillway(['schema'])).output));
});

test('a port in use is named', async () => {
  const port = await freePort();
  const other = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { code, output } = await spillway(['serve', '--port', String(port)], {
    SPILLWAY_DATA_DIR: await preparedDataDir(),
  });
  expect(code).toBe(1);
  expect(output).toMatch(new RegExp(`^error: .*${port}`, 'm'));
});

test('the first start prints the link that creates an admin, and SIGTERM ends it cleanly', async () => {
  const api = await spawnApi({ env: { SPILLWAY_ADMIN_TOKEN: '' } });
  await expect.poll(api.output).toContain(`${api.url}/setup#code=`);
  expect(await api.kill('SIGTERM')).toEqual({ code: 0, signal: null });
});
