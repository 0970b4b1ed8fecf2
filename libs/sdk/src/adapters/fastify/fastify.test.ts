import { once } from 'node:events';
import { connect } from 'node:http2';
import Fastify from 'fastify';
import { expect, it, onTestFinished } from 'vitest';
import { rate } from '../../../test/fake-server';
import { watchedSpillway } from '../../../test/served';
import { protect } from './index';

const slot = { name: 'slot', kind: 'concurrency', limit: 1 };

async function appWith(rules, options?, server?) {
  const { spillway, resources } = watchedSpillway(rules);
  const app = Fastify(server);
  onTestFinished(() => app.close());
  await app.register(protect(spillway, options));
  const status = async (request) => (await app.inject(request)).statusCode;
  return { app, spillway, resources, status };
}

it.each([
  ['/files/*', '/files/a%20b/c', '/files/*'],
  ['/list/:page?', '/list', '/list'],
  ['/list/:page?', '/list/%32', '/list/:page'],
  ['/img/:name(^(a|b)+).png', '/img/%61.png', '/img/:name'],
  ['/near/:lat-:lng', '/near/1-%32', '/near/:lat'],
  ['/jobs::run', '/jobs:run', '/jobs%3Arun'],
])('reads the pattern %s, at %s, as %s', async (pattern, path, template) => {
  const { app, resources, status, spillway } = await appWith([]);
  app.register(async (api) => void api.get(pattern, async () => 'ok'), { prefix: '/v1' });
  expect([await status(`/v1${path}`), resources]).toEqual([200, [`GET /v1${template}`]]);
  spillway.update({ rules: [rate(0, { match: { resource: resources[0] } })] });
  expect(await status(`/v1${path}`)).toBe(429);
});

it('finds a probe behind a catch-all route, and a query behind a semicolon', async () => {
  const server = { routerOptions: { useSemicolonDelimiter: true } };
  const { app, status } = await appWith([rate(0, { except: { 'query.free': 'yes' } })], {}, server);
  app.get('/*', async () => 'ok');
  const statuses = await Promise.all(['/healthz', '/a', '/a;free=yes'].map(status));
  expect(statuses).toEqual([200, 429, 200]);
});

it('reads the body at a later hook, and frees the slot of an injected request', async () => {
  const options = { hook: 'preHandler', attributes: ({ body }) => body };
  const { app, status } = await appWith([slot, rate(1, { by: ['to'] })], options);
  app.post('/', async () => 'ok');
  const send = (to) => status({ method: 'POST', url: '/', body: { to } });
  expect([await send('a'), await send('b'), await send('a')]).toEqual([200, 200, 429]);
});

it('settles permits over HTTP/2, and takes a reset stream for no failure', async () => {
  const breaker = { name: 'b', kind: 'breaker', minimumCalls: 1, openFor: '1h' };
  const { app, spillway } = await appWith([slot, breaker], {}, { http2: true });
  let held;
  app.get('/:code', (request, reply) => {
    reply.code(Number(request.params.code));
    if (request.query.hold) held = reply.raw;
    else reply.send();
  });
  const session = connect(await app.listen({ host: '127.0.0.1', port: 0 }));
  onTestFinished(() => void session.destroy());
  const free = async () => {
    const permit = await spillway.enter('count');
    permit.settle('ignored');
    return permit.allowed;
  };
  const status = async (path) => {
    await expect.poll(free, { interval: 2 }).toBe(true);
    return (await once(session.request({ ':path': path }).resume(), 'response'))[0][':status'];
  };
  const stream = session.request({ ':path': '/500?hold=1' });
  await expect.poll(() => held, { interval: 2 }).toBeDefined();
  stream.close(8);
  await once(held, 'close');
  expect([await status('/500'), await status('/200')]).toEqual([500, 503]);
});
