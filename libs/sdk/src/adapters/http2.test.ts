import { once } from 'node:events';
import { connect, createServer } from 'node:http2';
import { createAdaptorServer } from '@hono/node-server';
import Fastify from 'fastify';
import { Hono } from 'hono';
import Koa from 'koa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { watchedSpillway } from '../../test/served';
import * as forFastify from './fastify';
import * as forHono from './hono';
import * as forKoa from './koa';
import * as forNode from './node';

const servers = {
  async Fastify(spillway) {
    const app = await Fastify({ http2: true }).register(forFastify.protect(spillway));
    await app.ready();
    return app.server;
  },
  Koa: (spillway) => createServer(new Koa().use(forKoa.protect(spillway)).callback()),
  Hono(spillway) {
    const { fetch } = new Hono().use(forHono.protect(spillway));
    return createAdaptorServer({ fetch, createServer });
  },
  'node:http2'(spillway) {
    const admit = forNode.protect(spillway);
    return createServer((request, response) =>
      admit(request, response, () => response.writeHead(404).end()),
    );
  },
};

describe.each(Object.keys(servers))('%s over HTTP/2', (name) => {
  async function serve(rules) {
    const { spillway, resources } = watchedSpillway(rules);
    const server = await servers[name](spillway);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const session = connect(`http://127.0.0.1:${server.address().port}`);
    onTestFinished(() => void (session.destroy(), server.close()));
    const status = async (headers) =>
      (await once(session.request(headers, { endStream: true }).resume(), 'response'))[0][
        ':status'
      ];
    return { status, resources };
  }

  it('reads the authority as header.host', async () => {
    const match = { 'header.host': 'admin.test' };
    const { status } = await serve([{ name: 'no', kind: 'access', action: 'deny', match }]);
    expect(await status({ ':authority': 'admin.test' })).toBe(403);
    expect(await status({ ':authority': 'shop.test' })).toBe(404);
  });

  it('gives made-up methods one name', async () => {
    const { status, resources } = await serve([]);
    for (const method of ['AAA', 'BBB', 'PUT']) await status({ ':method': method });
    // Fastify turns them away before any hook.
    const madeUp = name === 'Fastify' ? [] : ['OTHER (unmatched)'];
    expect([...new Set(resources)]).toEqual([...madeUp, 'PUT (unmatched)']);
  });
});
