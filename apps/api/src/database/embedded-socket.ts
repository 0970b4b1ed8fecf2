import { Duplex } from 'node:stream';
import type { MessagePort } from 'node:worker_threads';

const TERMINATE = 'X'.charCodeAt(0);

/**
 * What `pg` needs of a socket, over a message port to the embedded database. So one driver serves
 * both kinds of database, and nothing listens where another process could connect.
 */
export class EmbeddedSocket extends Duplex {
  constructor(private readonly port: MessagePort) {
    super({ allowHalfOpen: false });
    port.on('message', (reply: Uint8Array) => this.push(reply));
    port.on('close', () => this.destroy());
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {}

  override _read(): void {}

  /** `pg` corks the messages of one query, so they cross to the other thread together. */
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const request = new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    if (request[0] === TERMINATE) this.push(null);
    else this.port.postMessage(request, [request.buffer]);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.port.close();
    done(error);
  }
}
