import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { readField } from './read-field';

const pipelined = new WeakMap<Socket, Set<() => void>>();

/** Calls `ended` once, when the response is complete or its client has gone. */
export function onResponseEnd(
  request: IncomingMessage,
  response: ServerResponse,
  ended: () => void,
): void {
  if (readField(response, 'socket') !== null) {
    readField(response, 'on').call(response, 'close', ended);
    return;
  }
  // A pipelined response that still waits for its turn is never told that the connection closed.
  const { socket } = request;
  if (!pipelined.has(socket)) {
    pipelined.set(socket, new Set());
    socket.once('close', () => pipelined.get(socket)!.forEach((end) => end()));
  }
  const waiting = pipelined.get(socket)!;
  const end = (): void => {
    if (waiting.delete(end)) ended();
  };
  waiting.add(end);
  response.on('close', end);
}
