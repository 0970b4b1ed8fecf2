import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import underPressure from '@fastify/under-pressure';
import { Spillway } from '@spillway/sdk';
import { protect } from '@spillway/sdk/fastify';
import fastify from 'fastify';
import { CPU_MS, POOL, type Subject, type Work } from './workloads';

const [work, subject] = process.argv.slice(2) as [Work, Subject];
let halved = false;

function compute(): void {
  for (const endMs = performance.now() + CPU_MS * (halved ? 2 : 1); performance.now() < endMs;);
}

const waiting: (() => void)[] = [];
let busy = 0;

function fillPool(): void {
  for (; busy < POOL.slots / (halved ? 2 : 1) && waiting.length > 0; busy++) waiting.shift()!();
}

async function query(): Promise<void> {
  await new Promise<void>((resolve) => (waiting.push(resolve), fillPool()));
  await sleep(POOL.ms * (0.75 + Math.random() / 2));
  busy--;
  fillPool();
}

const app = fastify();
if (subject === 'spillway') {
  // The same policy for every kind of work, with no number in it.
  const spillway = new Spillway({
    policy: {
      rules: [
        { name: 'shed', kind: 'overload' },
        { name: 'capacity', kind: 'concurrency', limit: 'auto' },
      ],
    },
  });
  await app.register(
    protect(spillway, { attributes: ({ headers }) => ({ priority: String(headers.priority) }) }),
  );
} else if (subject === 'under-pressure') {
  // Spillway's default threshold and pace of sampling, and the utilization of the plugin's README.
  await app.register(underPressure, {
    maxEventLoopDelay: 50,
    maxEventLoopUtilization: 0.98,
    eventLoopUtilizationMode: 'interval',
    sampleInterval: 100,
  });
}
app.get('/work', async () => {
  await (work === 'cpu' ? compute() : query());
  return 'ok';
});
await app.listen({ port: 0, host: '127.0.0.1', backlog: 4_096 });

process.on('message', (atMs: number) => setTimeout(() => (halved = true), atMs - Date.now()));
process.on('disconnect', () => process.exit(0));
process.send!((app.server.address() as AddressInfo).port);
