import { once } from 'node:events';
import type { OnApplicationShutdown } from '@nestjs/common';
import { connectRedis, type RedisClient } from '@spillway/quota';
import { OutageLog } from '../replicas/outage-log';
import type { Settings } from '../settings/settings';

const FIRST_CONNECTION_WAIT_MS = 2_000;

/** The replica's connection to Redis. While Redis is away, commands fail at once and it reconnects. */
export class RedisConnection implements OnApplicationShutdown {
  /** `client` is null without `REDIS_URL`. */
  private constructor(readonly client: RedisClient | null) {}

  /** Waits a moment for Redis, and starts without it if it is down. */
  static async open({ redisUrl }: Settings): Promise<RedisConnection> {
    if (redisUrl === undefined) return new RedisConnection(null);
    const log = new OutageLog(RedisConnection.name, 'The connection to Redis');
    const client = await connectRedis(redisUrl, { onError: (error) => log.failed(error) });
    client.on('ready', () => log.succeeded());
    await once(client, 'ready', { signal: AbortSignal.timeout(FIRST_CONNECTION_WAIT_MS) }).catch(
      (error) => log.failed(error),
    );
    return new RedisConnection(client);
  }

  onApplicationShutdown(): void {
    this.client?.disconnect();
  }
}
