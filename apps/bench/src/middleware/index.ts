import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { forkCase } from '../isolate';
import { beside, median, type Row } from '../row';
import type { Subject } from './server.case';

const SUBJECTS: Subject[] = ['none', 'spillway', 'express-rate-limit'];
const CONNECTIONS = 16;
const REQUESTS_EACH = 200;
const WARM_UP_ROUNDS = 4;
const ROUNDS = 7;
const PROCESSES = 3;

/** Sends requests one after another on one connection, and checks each answer. */
async function converse(port: number, limited: boolean): Promise<void> {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  socket.setTimeout(10_000, () => socket.destroy(new Error('The server stopped answering')));
  for (let n = 0; n < REQUESTS_EACH; n++) {
    socket.write(`GET /orders/${n} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    const [text] = (await once(socket, 'data')) as [string];
    if (!text.startsWith('HTTP/1.1 200') || text.includes('RateLimit-Policy') !== limited) {
      throw new Error(`Unexpected answer:\n${text}`);
    }
  }
  socket.destroy();
}

async function nextNumber(child: ChildProcess): Promise<number> {
  return (await once(child, 'message', { signal: AbortSignal.timeout(30_000) }))[0];
}

/** The server's CPU time for one request, in microseconds, over one round. */
async function round(child: ChildProcess, port: number, limited: boolean): Promise<number> {
  child.send('cpu');
  const beforeUs = await nextNumber(child);
  await Promise.all(Array.from({ length: CONNECTIONS }, () => converse(port, limited)));
  child.send('cpu');
  return ((await nextNumber(child)) - beforeUs) / (CONNECTIONS * REQUESTS_EACH);
}

/** One server for each subject. They take turns, so that drift of the machine falls on all alike. */
async function measure(figures: number[][]): Promise<void> {
  const children = SUBJECTS.map((subject) => forkCase('middleware/server', [subject]));
  try {
    const ports = await Promise.all(children.map(nextNumber));
    for (let turn = 0; turn < WARM_UP_ROUNDS + ROUNDS; turn++) {
      for (const [at, child] of children.entries()) {
        const us = await round(child, ports[at]!, SUBJECTS[at] !== 'none');
        if (turn >= WARM_UP_ROUNDS) figures[at]!.push(us);
      }
    }
  } finally {
    for (const child of children) child.kill();
  }
}

export async function run(): Promise<Row[]> {
  const figures = SUBJECTS.map((): number[] => []);
  for (let n = 0; n < PROCESSES; n++) await measure(figures);
  const [none, ours, theirs] = figures.map(median) as [number, number, number];
  const peer = { name: 'express-rate-limit', value: theirs - none };
  return [beside('CPU that Express middleware adds to a request', 'µs', ours - none, peer, 2)];
}
