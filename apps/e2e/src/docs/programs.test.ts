import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { freePort, spawnApi, startChild, tempDir, workspaceRoot } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { blocksIn } from './pages';

const programs = blocksIn('js');
/** Each of these needs a test below that calls it. */
const servers = programs.filter(({ code }) => code.includes('app.listen('));

/** Runs the program under a heading, on the built SDK. Gives a function from a request to its status. */
async function start(heading: string, env = {}) {
  const program = servers.find((block) => block.heading.includes(heading))!.code;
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

test('every program that is not a server runs to its end', async () => {
  expect(servers).toHaveLength(4);
  for (const { code } of programs.filter((block) => !servers.includes(block))) {
    const args = ['--input-type=module', '-e', code];
    await promisify(execFile)(process.execPath, args, { cwd: workspaceRoot() });
  }
});

test('the service of the quick start is limited without a restart', async () => {
  const api = await spawnApi();
  onTestFinished(() => api.close());
  const admin = { authorization: `Bearer ${api.adminToken}` };
  const made = await fetch(`${api.url}/api/v1/tokens`, {
    method: 'POST',
    headers: { ...admin, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'orders', role: 'sdk' }),
  });
  const policy = blocksIn('yaml').find(({ page }) => page === 'docs/quick-start.md')!.code;
  const orders = `${api.url}/api/v1/environments/default/services/orders`;
  const status = await start('Connect a service', {
    SPILLWAY_URL: api.url,
    SPILLWAY_TOKEN: (await made.json()).token,
    XDG_CACHE_HOME: tempDir(),
  });
  expect(await status('/orders')).toBe(200);

  await fetch(`${orders}/policy`, { method: 'PUT', headers: admin, body: policy });
  await expect
    .poll(async () => (await fetch(`${orders}/status`, { headers: admin })).json())
    .toMatchObject({ revision: 1, instancesCurrent: 1 });
  // A store that is late on a busy machine adds the instance's own share.
  let admitted = 0;
  while (admitted <= 10 && (await status('/orders')) === 200) admitted++;
  expect(admitted).toBeGreaterThanOrEqual(5);
  expect(admitted).toBeLessThanOrEqual(10);
});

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
