import { once } from 'node:events';
import { createServer, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
  /** Undefined if it was left without an answer. */
  status: number | undefined;
}

export interface Receiver {
  url: string;
  received: Received[];
  /** Replace it to change the answers. Without a status, the request hangs. */
  answer(request: Omit<Received, 'status'>): [status?: number, headers?: OutgoingHttpHeaders];
  close(): Promise<void>;
}

/** An HTTP server that keeps what it is sent, for webhooks. */
export async function startReceiver(): Promise<Receiver> {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const seen = { path: request.url!, headers: request.headers as Received['headers'], body };
    const [status, headers] = receiver.answer(seen);
    receiver.received.push({ ...seen, status });
    if (status) response.writeHead(status, headers).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const receiver: Receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: [],
    answer: () => [204],
    close: async () => server.close().closeAllConnections(),
  };
  return receiver;
}
