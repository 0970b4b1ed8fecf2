import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

/** A load balancer at its plainest: connections go to loopback ports in turn, dead or alive. */
export async function startBalancer(
  ports: readonly number[],
): Promise<{ url: string; close(): Promise<void> }> {
  const clients = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const port = ports[turn++ % ports.length]!;
    clients.add(client);
    pipeline(client, connect({ host: '127.0.0.1', port, noDelay: true }), client, () =>
      clients.delete(client),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      for (const client of clients) client.destroy();
      await once(server.close(), 'close');
    },
  };
}
