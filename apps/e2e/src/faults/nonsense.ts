import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';

const envelope = { hash: 'nonsense', revision: 1e9, live: [], keySecret: '' };
const FRAMES = [
  '<html>Bad gateway</html>',
  '{"type":"snapshot","snapshot":{"hash":"cut off","revision":',
  ...[
    null,
    { type: 'snapshot', snapshot: { policy: {} } },
    { type: 'snapshot', snapshot: { ...envelope, policy: { rules: [7, null] } } },
    { type: 'delta', base: 'unknown', snapshot: { ...envelope, policy: {} } },
    { type: 'counters', id: 1, replies: 'many' },
  ].map((frame) => JSON.stringify(frame)),
];

/** Stands in for the control plane. It answers in turn with broken frames and with a web page. */
export async function startNonsense(): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new WebSocketServer({ noServer: true });
  let turn = 0;
  const server = createServer().on('upgrade', (request, connection, head) => {
    connection.on('error', () => {});
    if (turn++ % 2 === 1) return void connection.end('HTTP/1.1 200 OK\r\n\r\n<html></html>');
    sockets.handleUpgrade(request, connection, head, (socket) => {
      for (const frame of FRAMES) socket.send(frame);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
    },
  };
}
