import type { AddressInfo } from 'node:net';
import { fastify } from 'fastify';

// The floor: a route that is sent the same request, and decides nothing.
const app = fastify();
app.post('/api/v1/environments/:environment/services/:service/check', (_request, reply) => {
  reply.send({ allowed: true });
});
await app.listen({ port: 0, host: '127.0.0.1', backlog: 2_048 });
process.send!((app.server.address() as AddressInfo).port);
process.on('disconnect', () => process.exit(0));
