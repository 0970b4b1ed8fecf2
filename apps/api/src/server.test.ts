import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { problemSchema } from '@spillway/contracts';
import { tempDir } from '@spillway/testbed';
import { expect, test, vi } from 'vitest';
import { useServer } from '../test/databases';
import { servicePath } from '../test/server';
import { Audit } from './audit/audit';

const PAGE = '<!doctype html>';
const dashboardDir = tempDir();
mkdirSync(join(dashboardDir, 'assets'));
writeFileSync(join(dashboardDir, 'index.html'), PAGE);
writeFileSync(join(dashboardDir, 'assets/app-1a2b.js'), 'export {}');

const api = useServer('embedded', { dashboardDir });
const get = (path) => api.call('GET', path, { token: null });

test.each(['/', '/sign-in', '/default/services/orders.v2?range=1h'])(
  '%s is the dashboard',
  async (path) => {
    const { status, body, headers } = await get(path);
    expect([status, body, headers.get('cache-control')]).toEqual([200, PAGE, 'no-store']);
    const policy = headers.get('content-security-policy');
    expect(policy).toContain("frame-ancestors 'none'");
    expect(policy).not.toContain('upgrade-insecure-requests');
    expect(headers.has('strict-transport-security')).toBe(false);
  },
);

test('an asset is cached for good, and a missing one is not', async () => {
  expect((await get('/assets/app-1a2b.js')).headers.get('cache-control')).toContain('immutable');
  const { status, headers } = await get('/assets/old.js');
  expect([status, headers.get('cache-control')]).toEqual([404, 'no-store']);
});

test.each([
  ['GET', '/api/v1/nothing', {}, 404, '/api/v1/nothing'],
  ['POST', '/nothing', { body: {} }, 404, '/nothing'],
  ['GET', '/api/v1/%zz', {}, 400, 'not a valid url'],
  ['GET', `${servicePath('x'.repeat(101))}/policy`, {}, 400, 'service: must be 1 to 100'],
  ['GET', `${servicePath('a%00b')}/policy`, {}, 400, 'service: must be 1 to 100'],
  ['GET', '/api/v1/audit?limit=0', {}, 400, 'limit'],
  ['GET', '/api/v1/audit?search=%00', {}, 400, 'NUL'],
  ['DELETE', '/api/v1/users/%00', {}, 400, 'id'],
  ['POST', '/api/v1/tokens', {}, 400, 'name: is required'],
  ['POST', '/api/v1/tokens', { body: { name: 'a', role: 'sdk', servce: 'x' } }, 400, '"service"?'],
  ['POST', '/api/v1/tokens', { body: '{"name":' }, 400, 'not valid JSON'],
  [
    'POST',
    '/api/v1/session',
    { body: '{}', headers: { 'content-type': 'text/plain' } },
    415,
    'json',
  ],
  ['POST', '/api/v1/tokens', { body: '{', token: null }, 401, 'Bearer'],
  ['POST', '/api/v1/session', { body: '{}'.padEnd(65_536) }, 400, 'username'],
  ['POST', '/api/v1/session', { body: '{}'.padEnd(65_537) }, 413, 'limit of 64 KB'],
  ['GET', '/healthz/', {}, 404, '/healthz/'],
  ['GET', '/readyz/', {}, 404, '/readyz/'],
  ['GET', '/json', {}, 404, '/json'],
  ['GET', '/api/docs', { token: null }, 401, 'Bearer'],
])('%s %s is answered as a problem (%#)', async (method, path, options, status, detail) => {
  const answer = await api.call(method, path, options);
  expect(answer.headers.get('content-type')).toContain('application/problem+json');
  expect([answer.status, problemSchema.parse(answer.body).status]).toEqual([status, status]);
  expect(answer.body.detail).toContain(detail);
});

test('calls that offer an upgrade to h2c are answered in HTTP/1.1, on one connection', async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const headers = {
    connection: 'Upgrade, HTTP2-Settings',
    upgrade: 'h2c',
    'http2-settings': '',
    authorization: `Bearer ${api.adminToken}`,
  };
  const sockets = new Set();
  const call = async (method, path, body?) => {
    const sent = request(api.url + path, { method, headers, agent }).end(body);
    const [response] = await once(sent, 'response');
    sockets.add(sent.socket);
    return json(response);
  };
  const policy = `${servicePath('java')}/policy`;
  expect(await call('GET', '/healthz')).toEqual({ status: 'ok' });
  expect(await call('PUT', policy, 'rules: []')).toMatchObject({ revision: 1 });
  expect(await call('PUT', policy, '{}'.padStart(300_000))).toMatchObject({ revision: 2 });
  expect(await call('GET', policy)).toEqual({});
  expect(sockets.size).toBe(1);
  agent.destroy();
});

test('closing lets a save in flight finish, and then frees the port', async () => {
  let closed;
  const audit = api.get(Audit);
  vi.spyOn(audit, 'record').mockImplementationOnce((...args) => {
    closed = api.close();
    return Audit.prototype.record.apply(audit, args);
  });
  const saved = await api.call('PUT', `${servicePath('orders')}/policy`, { body: {} });
  expect(saved.body.revision).toBe(1);
  await closed;
  await expect(get('/healthz')).rejects.toThrow();
});
