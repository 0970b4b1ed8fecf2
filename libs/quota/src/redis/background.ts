import { connect, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import type { Cluster, Redis, RedisOptions } from 'ioredis';

export function reconnectDelayMs(attempt: number): number {
  return Math.min(50 * 2 ** attempt, 1_000) * (0.5 + Math.random() / 2);
}

/** A Cluster opens connections that it shows to nobody, so they are unref'd as they are made. */
class BackgroundConnector {
  private socket: Socket | undefined;

  constructor(private readonly options: RedisOptions) {}

  check(): boolean {
    return true;
  }

  async connect(): Promise<Socket> {
    const { host, port = 6379, family, tls } = this.options;
    const address = { host, port, family };
    this.socket = tls
      ? connectTls({ ...address, ...(tls as ConnectionOptions) })
      : connect(address);
    // ioredis starts to listen a tick later, and learns of the failure from the socket's state.
    return this.socket.on('error', () => {}).unref();
  }

  disconnect(): void {
    this.socket?.destroySoon();
  }
}

export const backgroundConnector = BackgroundConnector as unknown as RedisOptions['Connector'];

/** The two kinds of connection for which ioredis passes on none of the options that matter here. */
interface SideConnections {
  connector?: { connectToSentinel?(endpoint: unknown, options?: object): Redis };
  subscriber?: { getInstance(): Redis | null };
}

function releaseSideConnections({ connector, subscriber }: SideConnections): void {
  const toSentinel = connector?.connectToSentinel?.bind(connector);
  if (connector && toSentinel) {
    // Each failed attempt would leave a 2 s timer behind, and the next would begin before it ends.
    connector.connectToSentinel = (endpoint, options) =>
      toSentinel(endpoint, { ...options, disconnectTimeout: 0 });
  }
  if (!subscriber) return;
  // A Cluster replaces its subscriber by assigning to this field.
  let current = subscriber.getInstance();
  Object.defineProperty(subscriber, 'subscriber', {
    get: () => current,
    set(next: Redis | null) {
      current = next;
      next?.on('connect', () => next.stream.unref());
    },
  });
}

/**
 * Keeps a client connected without keeping the process alive. The retry timers of ioredis cannot be
 * unref'd, so the client is made without any, and is connected again from here.
 */
export function keepInBackground(client: Redis | Cluster): void {
  let attempt = 0;
  let closed = false;
  const disconnect = client.disconnect.bind(client);
  client.disconnect = (reconnect = false) => {
    closed ||= !reconnect;
    disconnect(reconnect);
  };
  client.on('connect', () => (client as Partial<Redis>).stream?.unref());
  releaseSideConnections(client as unknown as SideConnections);
  client.on('ready', () => (attempt = 0));
  client.on('end', () => {
    setTimeout(() => {
      if (!closed) client.connect().catch(() => {});
    }, reconnectDelayMs(attempt++)).unref();
  });
}
