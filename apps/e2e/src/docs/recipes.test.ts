import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { freePort, startChild, workspaceRoot } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';

const page = readFileSync(join(workspaceRoot(), 'docs/recipes.md'), 'utf8');

/** Runs the program under a heading, on the built SDK. Gives a function from a request to its status. */
async function start(heading: string, env = {}) {
  const program = /```js\n(.*?)```/s.exec(page.split(`\n## ${heading}`)[1]!)![1]!;
  const port = await freePort();
  const child = startChild(process.execPath, ['--input-type=module', '-e', program], {
    cwd: workspaceRoot(),
    env: { ...process.env, ...env, PORT: String(port) },
  });
  onTestFinished(() => child.close());
  const status = async (path: string, body?: object) => {
    const headers = { 'content-type': 'application/json' };
    const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
    return (await fetch(`http://127.0.0.1:${port}${path}`, post)).status;
  };
  await expect.poll(() => status('/healthz')).toBeDefined();
  return status;
}

test('sign-ins are throttled by account, however it is spelled', async () => {
  const status = await start('Throttle sign-ins');
  const guess = (email: string) => status('/login', { email, password: 'wrong' });
  const guesses = ['a@x.test', 'A@x.test', ' a@x.test', 'a@X.test', 'a@x.test ', 'a@x.TEST'];
  expect((await Promise.all(guesses.map(guess))).sort()).toEqual([401, 401, 401, 401, 401, 429]);
  expect(await status('/login', { email: 'b@x.test', password: 'replace this check' })).toBe(204);
});

test.each([
  ['read-only', 200],
  ['refuse', 503],
])('without its permission service, a service falls back to %s', async (FALLBACK, read) => {
  let answer = { status: 200, allowed: true };
  let asked = 0;
  const permissions = createServer((_request, response) => {
    asked++;
    response.writeHead(answer.status).end(JSON.stringify(answer));
  });
  await once(permissions.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void permissions.close().closeAllConnections());
  const PERMISSIONS_URL = `http://127.0.0.1:${(permissions.address() as AddressInfo).port}`;
  const status = await start('Fall back', { FALLBACK, PERMISSIONS_URL });
  const readAndWrite = async () => [await status('/articles'), await status('/articles', {})];

  expect(await readAndWrite()).toEqual([200, 200]);
  answer = { status: 200, allowed: false };
  expect(await readAndWrite()).toEqual([403, 403]);
  answer = { status: 500, allowed: true };
  asked = 0;
  for (let n = 0; n < 5; n++) expect(await readAndWrite()).toEqual([read, 503]);
  expect(asked).toBeLessThan(10);
});

test('a field of the body is limited, and cannot be left out', async () => {
  const status = await start('Limit by a field');
  const phones = [...Array(4).fill('+15550100'), '+15550101', '+1 5550100', undefined];
  const statuses = [];
  for (const phone of phones) statuses.push(await status('/codes', { phone }));
  expect(statuses).toEqual([200, 200, 200, 429, 200, 400, 400]);
});
