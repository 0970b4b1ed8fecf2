import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { BACKUP_TYPE, DASHBOARD_SOCKET_PATH } from '@spillway/contracts';
import {
  cleanEnv,
  freePort,
  spawnApi,
  startChild,
  startPostgres,
  startRedis,
  tempDir,
  workspaceRoot,
  type ApiProcess,
} from '@spillway/testbed';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { startNginx } from '../../test/nginx';

const LIMIT = 40;
const admin = { username: 'ada', password: 'a long enough password' };
const running: { close(): Promise<void> }[] = [];
const keep = <T extends (typeof running)[number]>(server: T) => (running.push(server), server);

// The tests tell one story, in order: two replicas and two instances, with TLS between them.
let origin: string;
let certificateFile: string;
let replicas: ApiProcess[];
let cookie = '';
let services: string[];

beforeAll(async () => {
  const [postgres, redis] = [keep(await startPostgres()), keep(await startRedis())];
  const port = await freePort();
  origin = `https://127.0.0.1:${port}`;
  const env = {
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    SPILLWAY_ADMIN_TOKEN: '',
    SPILLWAY_PUBLIC_URL: origin,
    SPILLWAY_TRUSTED_PROXIES: '127.0.0.1',
  };
  replicas = [keep(await spawnApi({ env })), keep(await spawnApi({ env }))];
  ({ certificateFile } = keep(
    await startNginx(
      port,
      replicas.map((replica) => replica.port),
    ),
  ));
});
afterAll(() => Promise.all(running.map((server) => server.close())));

/** Calls the API through nginx, as the dashboard in a browser does. */
async function call(method: string, path: string, body?: object, headers = {}) {
  const sent = request(`${origin}/api/v1${path}`, {
    method,
    ca: readFileSync(certificateFile),
    headers: { origin, cookie, ...(body && { 'content-type': 'application/json' }), ...headers },
  }).end(body && JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const answer = await text(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    body: answer && JSON.parse(answer),
  };
}

const ask = async (service: string, path: string) => (await fetch(`${service}/${path}`)).json();
const revisions = () => Promise.all(services.map((service) => ask(service, 'revision')));
const saveLimit = (limit: number) =>
  call('PUT', '/environments/default/services/orders/policy', {
    // With `refuse`, nothing is admitted without a lease.
    rules: [
      { name: 'jobs', kind: 'rate', limit, per: '30d', scope: 'cluster', onStoreFailure: 'refuse' },
    ],
  });

async function startService(token: string) {
  const port = await freePort();
  const sdk = join(workspaceRoot(), 'libs/sdk/dist/index.js');
  const options = { sdk, port, url: origin, token, service: 'orders', cacheDir: tempDir() };
  const script = join(import.meta.dirname, '../../test/checking-service.js');
  const env = { ...cleanEnv(), NODE_EXTRA_CA_CERTS: certificateFile };
  const url = `http://127.0.0.1:${port}`;
  const child = keep(startChild(process.execPath, [script, JSON.stringify(options)], { env }));
  await child.until(() => ask(url, 'revision'));
  return url;
}

test('the printed link creates an admin, whose sign-in holds on both replicas', async () => {
  const replica = replicas[1]!;
  const link = new URL(
    await replica.until(() => /https\S+#code=[\w-]+/.exec(replica.output())?.[0]),
  );
  expect(link.origin).toBe(origin);
  const code = link.hash.replace('#code=', '');
  expect((await call('POST', '/setup', { code, ...admin })).body).toMatchObject({ role: 'admin' });

  const [setCookie] = (await call('POST', '/session', admin)).headers['set-cookie']!;
  expect(setCookie).toMatch(/; Secure/i);
  expect(setCookie).toMatch(/; HttpOnly/i);
  cookie = setCookie!.split(';')[0]!;
  for (let turn = 0; turn < replicas.length; turn++) {
    expect((await call('GET', '/session')).body).toMatchObject({ name: 'ada' });
  }
});

test('the cookie opens the dashboard socket, and does nothing for another origin', async () => {
  const url = `${origin.replace('https', 'wss')}${DASHBOARD_SOCKET_PATH}?environment=default`;
  const socket = new WebSocket(url, {
    ca: readFileSync(certificateFile),
    origin,
    headers: { cookie },
  });
  expect(JSON.parse(String(await once(socket, 'message').then(([data]) => data)))).toMatchObject({
    type: 'fleet',
  });
  socket.terminate();

  const token = { name: 'other', role: 'admin' };
  expect((await call('POST', '/tokens', token, { origin: 'https://other.example' })).status).toBe(
    403,
  );
});

test('a save is pushed to every instance', async () => {
  await saveLimit(1);
  const { token } = (await call('POST', '/tokens', { name: 'orders', role: 'sdk' })).body;
  services = await Promise.all([startService(token), startService(token)]);
  expect(await revisions()).toEqual([1, 1]);
  await saveLimit(LIMIT);
  await expect.poll(revisions).toEqual([2, 2]);
});

test('instances lease from one counter', async () => {
  for (const service of services) {
    await expect.poll(() => ask(service, 'job')).toMatchObject({ allowed: true });
  }
  let admitted = services.length;
  for (let turn = 0; turn < 3 * LIMIT; turn++) {
    if ((await ask(services[turn % services.length]!, 'job')).allowed) admitted++;
  }
  expect(admitted).toBeLessThanOrEqual(LIMIT);
});

test('an upload larger than any policy reaches the restore', async () => {
  const headers = { 'content-type': BACKUP_TYPE };
  const { status, body } = await call('POST', '/restore', ['x'.repeat(5 * 2 ** 20)], headers);
  expect([status, body.detail]).toEqual([400, expect.stringContaining('not a Spillway backup')]);
});

test('pushes go on after a replica is killed', async () => {
  await replicas[0]!.kill('SIGKILL');
  expect((await saveLimit(100 * LIMIT)).status).toBe(200);
  await expect.poll(revisions).toEqual([3, 3]);
  for (const service of services) {
    await expect.poll(() => ask(service, 'job')).toMatchObject({ allowed: true });
  }
});
