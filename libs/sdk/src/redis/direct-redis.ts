import type { ServiceRef } from '@spillway/contracts';
import { connectRedis, RedisStore, type RedisClient } from '@spillway/quota';
import { ServerTime } from '../link/server-time';
import type { Upstream } from '../link/upstream';
import { messageOf, type Log } from '../logger';
import type { Settings } from '../options';
import { RollCall } from './roll-call';
import { SnapshotFollower } from './snapshot-follower';

/** Pub/sub only hurries things: a poll catches whatever it loses. */
const POLL_MS = 1_000;

/** An instance's own connections to Redis: one for counters and reads, one for announcements. */
export class DirectRedis {
  readonly store: RedisStore;
  readonly #connections: [Promise<RedisClient>, Promise<RedisClient>];
  #follower: SnapshotFollower | undefined;
  #rollCall: RollCall | undefined;
  #timer: NodeJS.Timeout | undefined;
  #destroyed = false;

  constructor(
    source: NonNullable<Settings['redis']>,
    private readonly service: ServiceRef,
    private readonly bootId: string,
    private readonly log: Log,
  ) {
    const connect = (): Promise<RedisClient> =>
      connectRedis(source as string | RedisClient, { unref: true, onError: this.#failed });
    this.#connections = [connect(), connect()];
    this.store = new RedisStore(this.#connections[0], service);
  }

  /** Resolves once Redis has been tried and, with no server to hear from, read. Never rejects. */
  async start(
    upstream: Upstream,
    link: { readonly connected: boolean } | undefined,
  ): Promise<void> {
    const clients = await Promise.all(this.#connections).catch(this.#failed);
    if (!clients || this.#destroyed) return;
    const [client, subscriber] = clients;
    client.on('ready', () => this.log.recovered('redis', 'connected to Redis'));
    this.#follower = new SnapshotFollower(client, subscriber, this.service, upstream, link);
    if (!link) this.#rollCall = new RollCall(client, this.service, this.bootId);
    const time = new ServerTime(upstream.engine);
    const poll = async (): Promise<void> => {
      if (link?.connected) return this.#follower?.forget();
      // A connection that owes a reply is replaced, so this finds a subscription that died silently.
      subscriber.ping().catch(() => {});
      const roll = await this.#rollCall?.answer().catch(() => undefined);
      if (roll) {
        time.heard(roll.timeMs);
        upstream.counted(roll.instances);
      }
      await this.#follower?.read();
    };
    this.#timer = setInterval(poll, POLL_MS).unref();
    await this.store.ready();
    if (!link) await poll();
  }

  /** The server cannot be reached, so look at once for what it would have sent. */
  async catchUp(): Promise<void> {
    await this.store.ready();
    await this.#follower?.read();
  }

  async leave(): Promise<void> {
    clearInterval(this.#timer);
    await this.#rollCall?.leave();
  }

  destroy(): void {
    this.#destroyed = true;
    clearInterval(this.#timer);
    this.#follower?.close();
    this.store.close();
    for (const connection of this.#connections) {
      connection.then((client) => client.disconnect()).catch(() => {});
    }
  }

  readonly #failed = (error: unknown): void => {
    if (!this.#destroyed) this.log.trouble('redis', `Redis is unavailable: ${messageOf(error)}`);
  };
}
