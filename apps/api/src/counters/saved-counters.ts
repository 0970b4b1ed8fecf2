import {
  Injectable,
  Logger,
  type BeforeApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import { MemoryStore, type Spending } from '@spillway/quota';
import { Database } from '../database/database';
import { within } from '../metrics/within';
import { RedisConnection } from '../redis/redis-connection';
import { Counters } from './counters';

const SAVE_DEADLINE_MS = 10_000;

/**
 * Carries the spending of a server without Redis across a clean restart. It is saved after the
 * instances have been sent away and before the next replica can take the seat. Loading deletes it,
 * so a later crash cannot bring back spending that has since been reset.
 */
@Injectable()
export class SavedCounters implements OnModuleInit, BeforeApplicationShutdown {
  constructor(
    private readonly counters: Counters,
    private readonly database: Database,
    private readonly redis: RedisConnection,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.redis.client) return;
    const { savedCounter } = this.database;
    for (const { id } of await savedCounter.findMany({ select: { id: true } })) {
      const { environment, service, spending } = await savedCounter.delete({ where: { id } });
      const store = this.counters.storeOf({ environment, service });
      if (store instanceof MemoryStore) store.load(JSON.parse(spending) as Spending);
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    const saved = this.save().then(() => true);
    if (await within(SAVE_DEADLINE_MS, saved, false)) return;
    new Logger(SavedCounters.name).warn(
      'Stopping before the fleet-wide counters are in Postgres: some will start afresh',
    );
  }

  private async save(): Promise<void> {
    for (const { service, store } of this.counters.all()) {
      if (!(store instanceof MemoryStore)) continue;
      for (const spending of store.save()) {
        const data = { ...service, spending: JSON.stringify(spending) };
        await this.database.savedCounter.createMany({ data });
      }
    }
  }
}
