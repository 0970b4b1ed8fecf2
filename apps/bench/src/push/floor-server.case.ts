import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

// The least that a push can be: the body of a PUT goes to every socket, unread and unsaved.
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  for (const client of sockets.clients) client.send(body, { binary: false });
  response.end();
});
const sockets = new WebSocketServer({ server });
server.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
