import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { forkCase } from '../isolate';
import { beside, median, type Row } from '../row';
import type { Framework, Subject } from './server.case';

const SUBJECTS: Subject[] = ['none', 'spillway', 'peer'];
const CONNECTIONS = 16;
const REQUESTS_EACH = 200;
const WARM_UP_ROUNDS = 6;

/** Fastify's figures are a few microseconds in tens, so it takes more samples to tell them apart. */
const COMPARISONS = [
  { framework: 'Express', peer: 'express-rate-limit', processes: 3, rounds: 7 },
  { framework: 'Fastify', peer: '@fastify/rate-limit', processes: 7, rounds: 15 },
] as const;

/** Sends requests one after another on one connection, and checks each answer. */
function converse(port: number, limited: boolean): Promise<void> {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  socket.setTimeout(10_000, () => socket.destroy(new Error('The server stopped answering')));
  let sent = 0;
  const ask = (): boolean =>
    socket.write(`GET /orders/${sent++} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  ask();
  return new Promise((resolve, reject) => {
    socket.on('error', reject).on('data', (text: string) => {
      if (!text.startsWith('HTTP/1.1 200') || /ratelimit/i.test(text) !== limited) {
        socket.destroy(new Error(`Unexpected answer:\n${text}`));
      } else if (sent < REQUESTS_EACH) ask();
      else resolve(void socket.destroy());
    });
  });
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
async function measure(framework: Framework, rounds: number, figures: number[][]): Promise<void> {
  const children = SUBJECTS.map((subject) => forkCase('middleware/server', [framework, subject]));
  try {
    const ports = await Promise.all(children.map(nextNumber));
    for (let turn = 0; turn < WARM_UP_ROUNDS + rounds; turn++) {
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
  const rows = [];
  for (const { framework, peer, processes, rounds } of COMPARISONS) {
    const figures = SUBJECTS.map((): number[] => []);
    for (let n = 0; n < processes; n++) await measure(framework, rounds, figures);
    const [none, ours, theirs] = figures.map(median) as [number, number, number];
    const work = `CPU that ${framework} middleware adds to a request`;
    rows.push(beside(work, 'µs', ours - none, { name: peer, value: theirs - none }, 2));
  }
  return rows;
}
