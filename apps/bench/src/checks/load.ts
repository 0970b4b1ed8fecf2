import { setTimeout as sleep } from 'node:timers/promises';
import type { Connect, Connection } from './connections';

/** Few enough that the server's queue of new connections never overflows. */
const OPENED_TOGETHER = 100;
const ANSWER_WAIT_MS = 5_000;

export interface Load {
  perS: number;
  p99Ms: number;
  /** Wrong answers, and requests that got none. */
  errors: number;
}

/** Keeps one request under way on each connection, and measures after `warmUpMs`. */
export async function load(
  connect: Connect,
  count: number,
  warmUpMs: number,
  measureMs: number,
): Promise<Load> {
  const connections: Connection[] = [];
  while (connections.length < count) {
    connections.push(...(await Promise.all(Array.from({ length: OPENED_TOGETHER }, connect))));
  }
  const fromMs = performance.now() + warmUpMs;
  const untilMs = fromMs + measureMs;
  const latencies: number[] = [];
  let errors = 0;
  let busy = connections.length;
  const ask = (connection: Connection): void => {
    const sentMs = performance.now();
    connection.send((right) => {
      const nowMs = performance.now();
      if (!right) errors++;
      else if (sentMs >= fromMs) latencies.push(nowMs - sentMs);
      if (right && nowMs < untilMs) ask(connection);
      else busy--;
    });
  };
  connections.forEach(ask);
  await sleep(untilMs - performance.now());
  while (busy > 0 && performance.now() < untilMs + ANSWER_WAIT_MS) await sleep(10);
  const result = {
    perS: latencies.length / (measureMs / 1_000),
    p99Ms: Float64Array.from(latencies).sort()[Math.floor(latencies.length * 0.99)] ?? NaN,
    errors: errors + busy,
  };
  for (const connection of connections) connection.close();
  return result;
}
