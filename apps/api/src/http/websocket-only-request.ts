import { IncomingMessage } from 'node:http';

/**
 * Node takes every request that offers an upgrade away from the routes, yet `curl --http2` and
 * Java's HttpClient offer h2c on ordinary calls. This declines any offer but a WebSocket.
 */
export class WebSocketOnlyRequest extends IncomingMessage {
  /** Only declared, because the base constructor already sets it. */
  declare private offersUpgrade: boolean | null;

  get upgrade(): boolean {
    if (!this.offersUpgrade) return false;
    return this.method === 'CONNECT' || this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offered: boolean | null) {
    this.offersUpgrade = offered;
  }
}
