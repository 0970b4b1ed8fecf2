import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** A client gives up after this long, and a later answer is no goodput. */
export const DEADLINE_MS = 1_000;
const CRITICAL_SHARE = 0.1;
const OPEN_AHEAD = 64;

export interface Sent {
  /** When it was meant to leave, from the start of the run. */
  atMs: number;
  critical: boolean;
  /** From `atMs` to a 200. Undefined after a refusal, an error or the deadline. */
  latencyMs?: number;
}

/** A keep-alive connection with at most one request on it. */
class Connection {
  readonly socket: Socket;
  #ended: ((ok: boolean) => void) | undefined;
  #text = '';

  constructor(port: number) {
    this.socket = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
    this.socket.on('error', () => {}).on('close', () => this.#end(false));
    this.socket.on('data', (chunk: string) => {
      const text = (this.#text += chunk);
      const bodyAt = text.indexOf('\r\n\r\n') + 4;
      const length = Number(/content-length: (\d+)/i.exec(text)?.[1]);
      if (bodyAt > 3 && text.length >= bodyAt + length) this.#end(text.startsWith('HTTP/1.1 200'));
    });
  }

  ask(priority: string, ended: (ok: boolean) => void): void {
    this.#ended = ended;
    this.socket.write(`GET /work HTTP/1.1\r\nHost: localhost\r\nPriority: ${priority}\r\n\r\n`);
  }

  #end(ok: boolean): void {
    const ended = this.#ended;
    this.#ended = undefined;
    this.#text = '';
    ended?.(ok);
  }
}

/**
 * Open-loop Poisson traffic: a request leaves at its time whatever became of those before it, on a
 * new connection if none is free. `started` is called at time 0.
 */
export async function offer(
  port: number,
  perS: number,
  lengthMs: number,
  started?: () => void,
): Promise<Sent[]> {
  const free = Array.from({ length: OPEN_AHEAD }, () => new Connection(port));
  await Promise.all(free.map(({ socket }) => once(socket, 'connect')));
  const sent: Sent[] = [];
  let open = 0;
  started?.();
  const startMs = performance.now();
  const elapsedMs = (): number => performance.now() - startMs;
  const send = (request: Sent): void => {
    const connection = free.pop() ?? new Connection(port);
    const deadline = setTimeout(() => connection.socket.destroy(), DEADLINE_MS);
    open++;
    connection.ask(request.critical ? 'critical' : 'normal', (ok) => {
      open--;
      clearTimeout(deadline);
      const latencyMs = elapsedMs() - request.atMs;
      if (ok && latencyMs <= DEADLINE_MS) request.latencyMs = latencyMs;
      if (!connection.socket.destroyed) free.push(connection);
    });
  };
  for (let atMs = 0; atMs < lengthMs; atMs -= (Math.log(1 - Math.random()) * 1_000) / perS) {
    while (atMs > elapsedMs()) await sleep(1);
    send(sent[sent.push({ atMs, critical: Math.random() < CRITICAL_SHARE }) - 1]!);
  }
  while (open > 0) await sleep(10);
  for (const { socket } of free) socket.destroy();
  return sent;
}
