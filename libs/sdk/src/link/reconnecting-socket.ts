import { LIMITS } from '@spillway/contracts';
import { WebSocket } from 'ws';
import { messageOf } from '../logger';
import type { Timing } from '../options';

const FIRST_PAUSE_MS = 500;

const STATUS_HINTS: Record<number, string> = {
  401: 'the token is unknown or revoked',
  403: 'the token is not for this environment and service',
  404: 'is "url" the address of a Spillway server?',
  409: 'the server has reached its limit on services',
};

export interface SocketListener {
  opened(): void;
  /** Whether the frame was understood. Only those count as signs of life. */
  received(text: string): boolean;
  /** A connection, or an attempt at one, has ended. Another will follow. */
  lost(reason: string): void;
}

/** A pause anywhere from 0 to a ceiling that doubles, so that a fleet does not return in step. */
export function reconnectPauseMs(failures: number, longestMs: number): number {
  return Math.random() * Math.min(longestMs, FIRST_PAUSE_MS * 2 ** failures);
}

/** A WebSocket that comes back by itself, notices silence, and does not hold the process open. */
export class ReconnectingSocket {
  #socket: WebSocket | undefined;
  /** Whichever is due: the handshake's deadline, the silence limit, or the next attempt. */
  #timer: NodeJS.Timeout | undefined;
  #framesHeard = 0;
  #failures = 0;
  #stopped = false;

  constructor(
    private readonly url: URL,
    private readonly token: string,
    private readonly timing: Timing,
    private readonly listener: SocketListener,
  ) {
    this.#connect();
  }

  /** False when it was not sent: the socket is down, or its reader is too far behind. */
  send(text: string): boolean {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return false;
    if (socket.bufferedAmount > LIMITS.policyBytes) return false;
    socket.send(text);
    return true;
  }

  /** Resolves once the server has read everything sent, which may be never. */
  async close(): Promise<void> {
    this.#stopped = true;
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.close(1000);
    await new Promise((resolve) => socket.once('close', resolve));
  }

  destroy(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#socket?.terminate();
    this.#socket = undefined;
  }

  #connect(): void {
    if (this.#stopped) return;
    const socket = new WebSocket(this.url, {
      headers: { authorization: `Bearer ${this.token}` },
      perMessageDeflate: false,
      maxPayload: 4 * LIMITS.policyBytes,
      finishRequest: (request) => void request.once('socket', (tcp) => tcp.unref()).end(),
    });
    this.#socket = socket;
    let openedAtMs = Infinity;
    const drop = (reason: string): void => {
      if (this.#socket !== socket) return;
      this.#socket = undefined;
      socket.terminate();
      // Only a connection that lasted ends the back-off: a server may accept and hang up at once.
      if (performance.now() - openedAtMs > this.timing.reconnectMs) this.#failures = 0;
      this.#after(reconnectPauseMs(this.#failures++, this.timing.reconnectMs), () =>
        this.#connect(),
      );
      if (!this.#stopped) this.listener.lost(reason);
    };
    this.#unlessHeard(this.timing.handshakeMs, () => drop('the handshake timed out'));
    socket.on('open', () => {
      openedAtMs = performance.now();
      this.#framesHeard++;
      this.#unlessHeard(this.timing.silenceMs, () => drop('the server went silent'));
      this.listener.opened();
    });
    socket.on('message', (data) => {
      if (this.#socket !== socket || !this.listener.received(data.toString())) return;
      this.#framesHeard++;
      this.#timer?.refresh();
    });
    socket.on('unexpected-response', (_request, { statusCode = 0 }) => {
      drop([`it answered HTTP ${statusCode}`, STATUS_HINTS[statusCode]].filter(Boolean).join(': '));
    });
    socket.on('error', (error) => drop(messageOf(error)));
    socket.on('close', (code) => drop(`the connection closed with code ${code}`));
  }

  /** Pending frames are read before giving up, because a stalled event loop is no outage. */
  #unlessHeard(limitMs: number, giveUp: () => void): void {
    this.#after(limitMs, () => {
      const heard = this.#framesHeard;
      setImmediate(() => heard === this.#framesHeard && giveUp());
    });
  }

  #after(delayMs: number, callback: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(callback, delayMs).unref();
  }
}
