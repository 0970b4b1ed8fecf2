import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { instanceMessageSchema, type InstanceMessage } from '@spillway/contracts';
import { MemoryStore } from '@spillway/quota';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { Spillway, type SpillwayOptions } from '../src';

export function rate(limit: number, more = {}) {
  return { name: 'limit', kind: 'rate', limit, per: '1h', ...more } as const;
}

export function snapshotOf(revision: number, rules: unknown[] | null, more = {}) {
  const policy = rules && { rules };
  return { hash: `hash-${revision}`, revision, policy, live: [], keySecret: 'secret', ...more };
}

/** How many of `calls` checks pass. */
export async function admitted(spillway: Spillway, calls: number, resource = 'work') {
  let passed = 0;
  for (let i = 0; i < calls; i++) if ((await spillway.check(resource)).allowed) passed++;
  return passed;
}

/** A `Spillway` that is closed with the test, and whose warnings are kept. */
export function openSpillway(options: SpillwayOptions) {
  const warnings: string[] = [];
  const logger = { warn: (message: string) => void warnings.push(message) };
  const spillway = new Spillway({ cacheDir: false, logger, ...options });
  onTestFinished(() => spillway.close());
  return Object.assign(spillway, { warnings });
}

/** The server's side of the wire protocol on a real socket, with switches that make it misbehave. */
export async function startFakeServer(snapshot: { hash: string } = snapshotOf(1, [rate(2)])) {
  const sockets = new WebSocketServer({ noServer: true });
  const connections = new Set<Duplex>();
  const store = new MemoryStore();
  const http = createServer().listen(0, '127.0.0.1');
  await once(http, 'listening');

  const server = {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    snapshot,
    clockAheadMs: 0,
    instances: 1,
    /** Keeps its connections, and says nothing. */
    silent: false,
    answersCounters: true,
    /** Takes the place of the WebSocket handshake. */
    intercept: undefined as ((socket: Duplex) => void) | undefined,
    upgrades: [] as IncomingMessage[],
    messages: [] as InstanceMessage[],
    received: <T extends InstanceMessage['type']>(type: T) =>
      server.messages.filter((m): m is Extract<InstanceMessage, { type: T }> => m.type === type),
    reports: () => server.received('report').map(({ report }) => report),
    open: () => sockets.clients.size,
    send(frame: unknown) {
      const text = typeof frame === 'string' ? frame : JSON.stringify(frame);
      for (const socket of sockets.clients) socket.send(text);
    },
    push(next: { hash: string }) {
      server.snapshot = next;
      server.send({ type: 'snapshot', snapshot: next });
    },
    cut: () => connections.forEach((connection) => connection.destroy()),
    down() {
      server.intercept = (socket) => socket.destroy();
      server.cut();
    },
    up: () => void (server.intercept = undefined),
    options: () => ({ url: server.url, token: 'token', service: 'orders' }),
    connect: (options: SpillwayOptions = {}) =>
      openSpillway({
        ...server.options(),
        storeDeadlineMs: 10_000,
        ...options,
        timing: { reconnectMs: 30, readyMs: 20_000, ...options.timing },
      }),
  };

  const heartbeat = () => ({
    type: 'heartbeat',
    hash: server.snapshot.hash,
    serverTimeMs: Date.now() + server.clockAheadMs,
    instances: server.instances,
  });
  const beating = setInterval(() => server.silent || server.send(heartbeat()), 100);

  http.on('upgrade', (request, connection, head) => {
    server.upgrades.push(request);
    connections.add(connection.on('error', () => {}));
    if (server.intercept) return server.intercept(connection);
    sockets.handleUpgrade(request, connection, head, (socket) => {
      const answer = (frame: object) => server.silent || socket.send(JSON.stringify(frame));
      socket.on('message', async (data) => {
        const message = instanceMessageSchema.parse(JSON.parse(data.toString()));
        server.messages.push(message);
        if (message.type === 'hello') answer(heartbeat());
        if (message.type === 'hello' || message.type === 'resync') {
          answer({ type: 'snapshot', snapshot: server.snapshot });
        }
        if (message.type === 'counters' && server.answersCounters) {
          const replies = await store.exchange(message.requests);
          answer({ type: 'counters', id: message.id, replies });
        }
      });
    });
  });

  onTestFinished(() => {
    clearInterval(beating);
    server.cut();
    http.close();
    store.close();
  });
  return server;
}
