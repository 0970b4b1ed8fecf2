import type { AddressInfo } from 'node:net';
import { Spillway } from '@spillway/sdk';
import { protect } from '@spillway/sdk/express';
import express, { type RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';

const limit = 1e9;

/** Each limits by client address, never refuses, and sends the two RateLimit headers. */
const MIDDLEWARE = {
  none: () => [],
  spillway() {
    const rule = { name: 'per-client', by: ['ip'], limit, per: '1m' };
    return [protect(new Spillway({ policy: { rules: [{ kind: 'rate', ...rule }] } }))];
  },
  'express-rate-limit': () => [
    rateLimit({ limit, windowMs: 60_000, standardHeaders: 'draft-8', legacyHeaders: false }),
  ],
} satisfies Record<string, () => RequestHandler[]>;

export type Subject = keyof typeof MIDDLEWARE;

const app = express();
for (const middleware of MIDDLEWARE[process.argv[2] as Subject]()) app.use(middleware);
app.get('/orders/:id', (_request, response) => void response.end('ok'));

const server = app.listen(0, '127.0.0.1', () => {
  process.send!((server.address() as AddressInfo).port);
});

// Any message asks for the CPU time used so far, in microseconds.
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  process.send!(user + system);
});
process.on('disconnect', () => process.exit(0));
