import {
  snapshotChannel,
  snapshotEnvelopeSchema,
  snapshotKey,
  validateWith,
  type ServiceRef,
  type SnapshotEnvelope,
} from '@spillway/contracts';
import type { RedisClient } from '@spillway/quota';
import type { Upstream } from '../link/upstream';
import { messageOf } from '../logger';

/** How long an open socket gets to deliver a push that Redis has announced. */
const SOCKET_GRACE_MS = 500;

/** Follows the copy of the snapshot that the server keeps in Redis, when the socket does not. */
export class SnapshotFollower {
  #lastText: string | undefined;
  #lastCopy: SnapshotEnvelope | undefined;
  #grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: RedisClient,
    subscriber: RedisClient,
    private readonly service: ServiceRef,
    private readonly upstream: Upstream,
    private readonly link: { readonly connected: boolean } | undefined,
  ) {
    const subscribe = (): void =>
      void subscriber.subscribe(snapshotChannel(service)).catch(() => {});
    subscriber.on('ready', subscribe);
    subscriber.on('message', (_channel, hash) => this.#announced(hash));
    if (subscriber.status === 'ready') subscribe();
  }

  /** Reads the copy, and applies it if it is news. Never rejects. */
  async read(announced = false): Promise<void> {
    const { rules } = this.upstream;
    const text = await this.client.get(snapshotKey(this.service)).catch(() => null);
    if (text === null) return;
    const changed = text !== this.#lastText;
    const first = this.#lastText === undefined;
    if (changed) this.#parse(text);
    const copy = this.#lastCopy;
    if (!copy || !this.#isNews(copy, announced || (changed && !first))) return;
    if (rules.accept(copy, 'redis')) this.upstream.applied();
  }

  /** The socket is in charge again, so the next reading says nothing of what was just written. */
  forget(): void {
    this.#lastText = undefined;
  }

  close(): void {
    clearTimeout(this.#grace);
  }

  /**
   * Revisions go back when a database is restored, but also when Redis loses a write. So where the
   * server has had its say, a lower revision counts only if it was seen being written.
   */
  #isNews({ revision }: SnapshotEnvelope, justWritten: boolean): boolean {
    const held = this.upstream.rules.revision;
    if (this.link?.connected) return revision > held;
    return !this.link || justWritten || revision >= held;
  }

  #parse(text: string): void {
    this.#lastText = text;
    this.#lastCopy = undefined;
    try {
      this.#lastCopy = validateWith(snapshotEnvelopeSchema, JSON.parse(text));
    } catch (error) {
      this.upstream.rules.reject(messageOf(error));
    }
  }

  #announced(hash: string): void {
    if (!this.link?.connected) return void this.read(true);
    // The socket may be dead without anyone knowing yet.
    clearTimeout(this.#grace);
    this.#grace = setTimeout(() => {
      if (this.upstream.rules.hash !== hash) void this.read(true);
    }, SOCKET_GRACE_MS).unref();
  }
}
