import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { snapshotChannel, snapshotKey, type ServiceRef, type Snapshot } from '@spillway/contracts';
import type { RedisClient } from '@spillway/quota';
import { Bus } from '../bus/bus';
import { RedisConnection } from '../redis/redis-connection';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';
import { UNREGISTERED } from './snapshot-of';
import { RECHECK_INTERVAL_MS, Snapshots } from './snapshots';

/** How a snapshot's JSON starts. Comparing it spares reading the whole copy. */
const headOf = ({ hash }: Snapshot): string => `{"hash":"${hash}"`;
const READ_HEAD = `redis.call('GETRANGE', KEYS[1], 0, ${headOf(UNREGISTERED).length - 1})`;
/** Renewed while a replica runs, so only the copies of a Spillway that is gone expire. */
const LIFETIME_SECONDS = 30 * 86_400;

const LOOK = `
if redis.call('TTL', KEYS[1]) < ${LIFETIME_SECONDS - 86_400} then
  redis.call('EXPIRE', KEYS[1], ${LIFETIME_SECONDS})
end
return ${READ_HEAD}`;

/** Arguments: the head that was seen, the JSON, the channel, the hash. */
const REPLACE = `
if ${READ_HEAD} ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'EX', ${LIFETIME_SECONDS})
redis.call('PUBLISH', ARGV[3], ARGV[4])
return 1`;

/**
 * Keeps a copy of each snapshot in Redis, for instances whose WebSocket is down. Every replica does:
 * it looks at the copy, then reads Postgres, and writes only if the copy is still the one it saw. So a
 * replica that lags, or has lost Postgres, never puts an older snapshot over a newer one.
 */
@Injectable()
export class RedisCopies implements OnModuleInit, OnModuleDestroy {
  private readonly log = new OutageLog(RedisCopies.name, 'Copying snapshots to Redis');
  private rechecks?: Periodic;
  private subscriptions: (() => void)[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly redis: RedisConnection,
    private readonly bus: Bus,
    private readonly snapshots: Snapshots,
  ) {}

  onModuleInit(): void {
    const { client } = this.redis;
    if (!client) return;
    const intervalMs = this.settings.intervalMs('snapshotRecheck', RECHECK_INTERVAL_MS);
    const rechecks = new Periodic(intervalMs, this.log, async () => {
      await Promise.all(this.snapshots.services().map((service) => this.mend(client, service)));
    });
    this.rechecks = rechecks;
    this.subscriptions = [
      this.snapshots.onChange((service) => {
        this.mend(client, service).catch((error) => this.log.failed(error));
      }),
      this.bus.onResubscribed(() => void rechecks.run()),
    ];
    void rechecks.run();
  }

  async onModuleDestroy(): Promise<void> {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    await this.rechecks?.stop();
  }

  private async mend(client: RedisClient, service: ServiceRef): Promise<void> {
    const key = snapshotKey(service);
    for (;;) {
      const seen = (await client.eval(LOOK, 1, key)) as string;
      let snapshot = this.snapshots.peek(service) ?? UNREGISTERED;
      // Memory is good enough where there is no copy, so a restarted Redis refills without Postgres.
      if (seen !== '' && seen !== headOf(snapshot)) snapshot = await this.snapshots.reload(service);
      if (snapshot === UNREGISTERED) return void (await client.del(key));
      if (seen === headOf(snapshot)) return;
      const values = [seen, JSON.stringify(snapshot), snapshotChannel(service), snapshot.hash];
      if (await client.eval(REPLACE, 1, key, ...values)) return;
    }
  }
}
