import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export interface FaultProxy {
  readonly port: number;
  /** Holds back every byte, and any hang-up, while the sockets stay open. New connections too. */
  stall(): void;
  /** Drops every connection, and each new one. */
  cut(): void;
  /** Lets traffic through again, starting with what was held back. */
  heal(): void;
  close(): Promise<void>;
}

/** Starts a TCP proxy to a loopback port, with a network that can be made to fail. */
export async function startProxy(targetPort: number): Promise<FaultProxy> {
  const sockets = new Set<Socket>();
  let state: 'open' | 'stalled' | 'cut' = 'open';
  let held: (() => void)[] = [];

  const deliver = (step: () => void): void => {
    if (state === 'stalled') held.push(step);
    else step();
  };
  const relay = (from: Socket, to: Socket): void => {
    sockets.add(from);
    from.on('data', (chunk) => deliver(() => to.write(chunk)));
    from.on('error', () => {});
    from.on('close', () => {
      sockets.delete(from);
      deliver(() => to.end());
    });
  };
  const cut = (): void => {
    state = 'cut';
    held = [];
    for (const socket of sockets) socket.destroy();
  };

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return void client.destroy();
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    relay(client, target);
    relay(target, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    stall: () => void (state = 'stalled'),
    cut,
    heal() {
      state = 'open';
      for (const step of held.splice(0)) step();
    },
    close() {
      cut();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}
