import { once } from 'node:events';
import { SDK_SOCKET_PATH, type ServerMessage } from '@spillway/contracts';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';

type Received<Type> = Extract<ServerMessage, { type: Type }>;

export function openSocket(url: string, query: string, token?: string): WebSocket {
  const socket = new WebSocket(`${url}${SDK_SOCKET_PATH}?${query}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  socket.on('error', () => {});
  onTestFinished(() => socket.terminate());
  return socket;
}

export function hello(bootId: string = crypto.randomUUID()) {
  return { type: 'hello', bootId, hostname: 'test', pid: 1, sdkVersion: '0', labels: {} };
}

/** Speaks the wire protocol by hand, as an instance of `service` that has not said hello yet. */
export async function connectInstance(url: string, service: string, token: string) {
  const socket = openSocket(url, `environment=default&service=${service}`, token);
  const received: ServerMessage[] = [];
  socket.on('message', (data) => received.push(JSON.parse(String(data))));
  const closed = new Promise<number>((resolve) => socket.once('close', resolve));
  await once(socket, 'open');
  const send = (message: unknown) => socket.send(JSON.stringify(message));
  const all = <Type extends ServerMessage['type']>(type: Type) =>
    received.filter((message): message is Received<Type> => message.type === type);
  return {
    socket,
    received,
    closed,
    send,
    all,
    /** Waits for the message of this type at `index`. */
    async nth<Type extends ServerMessage['type']>(type: Type, index = 0) {
      await expect.poll(() => all(type).length, { interval: 10 }).toBeGreaterThan(index);
      return all(type)[index]!;
    },
    /** Answers each heartbeat with a frame of no known type, which is a sign of life. */
    stayAlive() {
      socket.on('message', () => send({ type: 'from-a-later-version' }));
    },
  };
}
