import { once } from 'node:events';
import type { CounterReply, CounterRequest, ServiceRef } from '@spillway/contracts';
import type { CounterStore } from '../store';
import { decodeAnswers, encodeRequests } from './codec';
import { duplicateRedis, isCluster, neverReplays, type RedisClient } from './connect';
import { KeyNames, shardOf } from './key-names';
import { SCRIPT, SCRIPT_SHA } from './script';

/** Small enough that Redis works on one batch while Node prepares the next. */
const KEYS_A_SCRIPT = 32;
const FIRST_CONNECTION_MS = 2_000;

/**
 * One service's shared counters in Redis. A client that `connectRedis` did not make may send a
 * command twice, so the store opens a connection of its own beside it.
 */
export class RedisStore implements CounterStore {
  /** A Cluster's batch is split by hash tag, so it is worth making as large as possible. */
  batchSize: number | undefined = KEYS_A_SCRIPT;
  private client: RedisClient | undefined;
  private readonly connection: Promise<{ client: RedisClient; owned: boolean }>;
  private readonly warmed: Promise<void>;
  private readonly names: KeyNames;

  /** `nowMs` stands in for the server's clock, for timelines in tests. */
  constructor(
    client: RedisClient | Promise<RedisClient>,
    service: ServiceRef,
    private readonly nowMs?: () => number,
  ) {
    this.names = new KeyNames(service);
    this.connection = Promise.resolve(client).then((given) =>
      neverReplays(given)
        ? { client: given, owned: false }
        : { client: duplicateRedis(given, { unref: true }), owned: true },
    );
    this.warmed = this.warm().catch(() => {});
  }

  /** Resolves once the first attempt to connect has ended, either way. */
  ready(): Promise<void> {
    return this.warmed;
  }

  exchange(requests: readonly CounterRequest[]): Promise<CounterReply[]> {
    if (this.client) return this.send(this.client, requests);
    return this.warmed.then(async () => this.send((await this.connection).client, requests));
  }

  close(): void {
    this.connection.then(({ client, owned }) => owned && client.disconnect()).catch(() => {});
  }

  private async warm(): Promise<void> {
    const { client } = await this.connection;
    if (isCluster(client)) this.batchSize = undefined;
    try {
      const signal = AbortSignal.timeout(FIRST_CONNECTION_MS);
      if (client.status !== 'ready') await once(client, 'ready', { signal });
      const nodes = isCluster(client) ? client.nodes('master') : [client];
      await Promise.all(nodes.map((node) => node.script('LOAD', SCRIPT)));
    } finally {
      this.client = client;
    }
  }

  private send(client: RedisClient, requests: readonly CounterRequest[]): Promise<CounterReply[]> {
    const fits = !isCluster(client) && requests.length > 0 && requests.length <= KEYS_A_SCRIPT;
    return fits ? this.run(client, requests) : this.split(client, requests);
  }

  /** Sends several scripts at once. Requests of one key go to one connection, in their order. */
  private async split(
    client: RedisClient,
    requests: readonly CounterRequest[],
  ): Promise<CounterReply[]> {
    const parts: { shard: number | undefined; places: number[] }[] = [];
    const filling = new Map<number | undefined, number[]>();
    requests.forEach((request, place) => {
      const shard = isCluster(client) ? shardOf(request) : undefined;
      let places = filling.get(shard);
      if (!places || places.length === KEYS_A_SCRIPT) {
        filling.set(shard, (places = []));
        parts.push({ shard, places });
      }
      places.push(place);
    });
    const replies = requests.map((): CounterReply => null);
    const results = await Promise.allSettled(
      parts.map(async ({ shard, places }) => {
        const part = places.map((place) => requests[place]!);
        (await this.run(client, part, shard)).forEach((reply, i) => (replies[places[i]!] = reply));
      }),
    );
    const failures = results.filter((result) => result.status === 'rejected');
    if (failures[0] && failures.length === results.length) throw failures[0].reason;
    return replies;
  }

  private async run(
    client: RedisClient,
    requests: readonly CounterRequest[],
    shard?: number,
  ): Promise<CounterReply[]> {
    const args: (string | Buffer | number)[] = [SCRIPT_SHA, requests.length];
    args.push(...this.names.of(requests, shard), encodeRequests(requests));
    if (this.nowMs) args.push(this.nowMs());
    try {
      return decodeAnswers((await client.callBuffer('evalsha', args)) as Buffer);
    } catch (error) {
      // This one error proves that nothing ran, so sending again is no replay.
      if (!(error as Error).message.startsWith('NOSCRIPT')) throw error;
      return decodeAnswers((await client.callBuffer('eval', args.with(0, SCRIPT))) as Buffer);
    }
  }
}
