import { Hono } from 'hono';
import { expect, it } from 'vitest';
import { rate } from '../../../test/fake-server';
import { watchedSpillway } from '../../../test/served';
import { protect } from './index';

it.each([
  ['/posts/:date{[0-9]{4}}/:title{[^/]+}', '/posts/2027/a', '/posts/:date/:title'],
  ['/files/:name{.+\\.png}', '/files/a/b.png', '/files/*'],
  ['/list/:page?', '/list', '/list'],
])('reads the pattern %s, at %s, as %s', async (pattern, path, template) => {
  const { spillway, resources } = watchedSpillway();
  const api = new Hono().onError((_error, c) => c.text('')).get(pattern, (c) => c.text('ok'));
  const app = new Hono().use(protect(spillway)).route('/v1', api);
  expect((await app.request(`/v1${path}`)).status).toBe(200);
  expect(resources).toEqual([`GET /v1${template}`]);
});

it('works without a server: slots, aborts, failures and headers', async () => {
  const slot = { name: 'slot', kind: 'concurrency', limit: 1 };
  const breaker = { name: 'b', kind: 'breaker', minimumCalls: 1, openFor: '1h' };
  const app = new Hono().use(protect(watchedSpillway([slot, breaker, rate(9)]).spillway));
  app.get('/hold', () => new Promise(() => {})).get('/fail', (c) => c.text('', 502));
  app.get('/', (c) => c.text('ok'));
  const status = async (path) => (await app.request(path)).status;
  const client = new AbortController();
  void app.request('/hold', { signal: client.signal });
  expect(await status('/')).toBe(503);
  client.abort();
  expect((await app.request('/')).headers.get('ratelimit')).toContain('r=7');
  expect([await status('/fail'), await status('/fail'), await status('/')]).toEqual([
    502, 503, 200,
  ]);
});

it('knows the address of a WebSocket upgrade, which has no response of Node', async () => {
  const deny = { name: 'no', kind: 'access', action: 'deny', match: { ip: '192.0.2.0/24' } };
  const app = new Hono().use(protect(watchedSpillway([deny]).spillway)).get('/', (c) => c.text(''));
  const statusFrom = async (remoteAddress) =>
    (await app.request('/', {}, { incoming: { socket: { remoteAddress } } })).status;
  expect([await statusFrom('192.0.2.4'), await statusFrom('198.51.100.4')]).toEqual([403, 200]);
});
