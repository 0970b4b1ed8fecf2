import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import fastifyRateLimit from '@fastify/rate-limit';
import { Spillway } from '@spillway/sdk';
import { protect as protectExpress } from '@spillway/sdk/express';
import { protect as protectFastify } from '@spillway/sdk/fastify';
import express from 'express';
import { rateLimit } from 'express-rate-limit';
import fastify from 'fastify';

export type Subject = 'none' | 'spillway' | 'peer';

const limit = 1e9;

function perClient(): Spillway {
  const rule = { name: 'per-client', by: ['ip'], limit, per: '1m' };
  return new Spillway({ policy: { rules: [{ kind: 'rate', ...rule }] } });
}

/** Each limiter counts by client address, never refuses, and sends its RateLimit headers. */
const SERVERS = {
  async Express(subject) {
    const app = express();
    if (subject === 'spillway') app.use(protectExpress(perClient()));
    if (subject === 'peer') {
      app.use(
        rateLimit({ limit, windowMs: 60_000, standardHeaders: 'draft-8', legacyHeaders: false }),
      );
    }
    app.get('/orders/:id', (_request, response) => void response.end('ok'));
    const server = app.listen(0, '127.0.0.1');
    await once(server, 'listening');
    return server;
  },
  async Fastify(subject) {
    const app = fastify();
    if (subject === 'spillway') await app.register(protectFastify(perClient()));
    if (subject === 'peer')
      await app.register(fastifyRateLimit, { max: limit, timeWindow: 60_000 });
    app.get('/orders/:id', (_request, reply) => void reply.send('ok'));
    await app.listen({ port: 0, host: '127.0.0.1' });
    return app.server;
  },
} satisfies Record<string, (subject: Subject) => Promise<Server>>;

export type Framework = keyof typeof SERVERS;

const [framework, subject] = process.argv.slice(2) as [Framework, Subject];
const server = await SERVERS[framework](subject);

// Any message asks for the CPU time used so far, in microseconds.
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  process.send!(user + system);
});
process.on('disconnect', () => process.exit(0));
process.send!((server.address() as AddressInfo).port);
