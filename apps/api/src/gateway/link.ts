import { HEARTBEAT_INTERVAL_MS, SILENCE_LIMIT_MS } from '@spillway/contracts';
import type { Holds, ServerMessage, Snapshot } from '@spillway/contracts';
import type { WebSocket } from 'ws';

/** With more than this unread, an instance is sent no snapshots. It gets the latest when it drains. */
const CONGESTED_BYTES = 1024 * 1024;
/** With more than this unread, it is dropped. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;
const AS_TEXT = { binary: false };

export const CLOSE = { shutdown: 1001, badFrame: 1008, tryLater: 1013, revoked: 4401 } as const;

/** A message made ready once for any number of instances. */
export function frame(message: ServerMessage): Buffer {
  return Buffer.from(JSON.stringify(message));
}

/** The way down to one instance, with bounds on what it may leave unread and on its silence. */
export class Link {
  /** Of the last snapshot sent, whether or not the instance has applied it yet. */
  sentHash?: string;
  /** What the instance said it holds, until Postgres has been read since. */
  holds?: Holds;
  private silentMs = 0;

  constructor(private readonly socket: WebSocket) {}

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  get isCongested(): boolean {
    return this.socket.bufferedAmount > CONGESTED_BYTES;
  }

  /** Live state changes the hash and not the revision, so an equal revision may be older too. */
  mayBeAheadOf({ hash, revision }: Snapshot): boolean {
    const { holds } = this;
    return holds !== undefined && holds.hash !== hash && holds.revision >= revision;
  }

  send(bytes: Buffer): void {
    if (!this.isOpen) return;
    if (this.socket.bufferedAmount > MAX_UNREAD_BYTES) this.drop();
    else this.socket.send(bytes, AS_TEXT);
  }

  heard(): void {
    this.silentMs = 0;
  }

  /** Once a heartbeat. Silence is counted in beats, so a stall of this process drops nobody. */
  checkSilence(): void {
    this.silentMs += HEARTBEAT_INTERVAL_MS;
    if (this.silentMs > SILENCE_LIMIT_MS) this.drop();
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
  }

  /** Ends the connection without waiting for the other side. */
  drop(): void {
    this.socket.terminate();
  }
}
