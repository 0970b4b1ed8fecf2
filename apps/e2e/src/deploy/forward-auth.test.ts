import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { freePort, spawnApi, tempDir, workspaceRoot } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { runNginx } from '../../test/nginx';

const POLICY = {
  rules: [
    {
      name: 'orders',
      kind: 'rate',
      match: { resource: 'POST /orders/:id' },
      by: ['ip'],
      limit: 3,
      per: '1h',
      scope: 'cluster',
    },
    { name: 'bots', kind: 'access', action: 'deny', match: { 'header.x-bot': '*' } },
  ],
  presets: [{ name: 'lean', level: 1, refuse: { path: '/reports' } }],
};

test('nginx, configured as the docs say, limits a backend through Spillway', async () => {
  const api = await spawnApi();
  onTestFinished(() => api.close());
  const rest = async (method, path, body) => {
    const headers = {
      authorization: `Bearer ${api.adminToken}`,
      'content-type': 'application/json',
    };
    const url = `${api.url}/api/v1/${path}`;
    return (await fetch(url, { method, headers, body: JSON.stringify(body) })).json();
  };
  const service = 'environments/default/services/orders';
  await rest('PUT', `${service}/policy`, POLICY);
  await rest('PUT', `${service}/degradation`, { preset: 'lean', reason: 'a test' });
  const { token } = await rest('POST', 'tokens', { name: 'nginx', role: 'sdk', service: 'orders' });

  const served = [];
  const backend = createServer({ maxHeaderSize: 64_000 }, (request, response) => {
    served.push(request.headers);
    request.pipe(response);
  }).listen(0, '127.0.0.1');
  await once(backend, 'listening');
  onTestFinished(() => void backend.close());

  const port = await freePort();
  const page = readFileSync(join(workspaceRoot(), 'docs/other-languages.md'), 'utf8');
  const site = /```nginx\n(.*?)```/s
    .exec(page)[1]
    .replace(':7480', `:${api.port}`)
    .replace('1:3000;', `1:${backend.address().port};`)
    .replace('listen 8080', `listen 127.0.0.1:${port}`)
    .replace('TOKEN', token)
    // A slow machine must not pass for a server that is down.
    .replaceAll('timeout 1s', 'timeout 20s');
  const nginx = await runNginx(tempDir(), site);
  onTestFinished(() => nginx.close());
  const get = (path, headers = {}) => fetch(`http://127.0.0.1:${port}${path}`, { headers });
  const order = (id, headers = {}) =>
    fetch(`http://127.0.0.1:${port}/orders/${id}`, { method: 'POST', body: 'an order', headers });

  await expect.poll(async () => (await get('/reports')).status).toBe(503);
  served.length = 0;
  const answers = [];
  for (const id of [1, 2, 3, 4])
    answers.push(await order(id, { 'x-forwarded-for': `192.0.2.${id}` }));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 429]);
  expect(await answers[0].text()).toBe('an order');
  expect(answers[0].headers.get('ratelimit')).toMatch(/^"orders";r=2;/);
  expect(answers[3].headers.get('ratelimit-policy')).toBe('"orders";q=3;w=3600');
  expect(Number(answers[3].headers.get('retry-after'))).toBeGreaterThan(1_000);

  const long = Object.fromEntries([...'abc'].map((name) => [name, 'x'.repeat(7_000)]));
  expect((await order(5, long)).status).toBe(429);
  expect((await get('/', { 'x-bot': '1' })).status).toBe(403);
  expect(served).toHaveLength(3);
  expect(JSON.stringify(served)).not.toContain(token);

  await api.close();
  expect((await order(6)).status).toBe(200);
});
