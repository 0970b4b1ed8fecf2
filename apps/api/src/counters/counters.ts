import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LIMITS, serviceId } from '@spillway/contracts';
import type { CounterReply, CounterRequest, ServiceRef } from '@spillway/contracts';
import { KeyBudget } from '@spillway/engine';
import { MemoryStore, RedisStore, type CounterStore } from '@spillway/quota';
import { RedisConnection } from '../redis/redis-connection';
import { Snapshots } from '../snapshots/snapshots';

interface ServiceCounters {
  service: ServiceRef;
  store: MemoryStore | RedisStore;
}

/** The shared counters of every service: in Redis where there is one, else in this process. */
@Injectable()
export class Counters implements OnApplicationShutdown {
  private readonly stores = new Map<string, ServiceCounters>();
  private readonly budget = new KeyBudget(LIMITS.keys);

  constructor(
    private readonly redis: RedisConnection,
    private readonly snapshots: Snapshots,
  ) {}

  /** For an instance. `service` is the one that its socket was authenticated for. */
  async exchange(
    service: ServiceRef,
    requests: readonly CounterRequest[],
  ): Promise<CounterReply[]> {
    if (requests.some(({ op }) => op === 'reset')) {
      throw new Error('Only an operator may reset a key.');
    }
    return this.storeOf(service).exchange(requests);
  }

  storeOf({ environment, service }: ServiceRef): CounterStore {
    const ref = { environment, service };
    return (this.stores.get(serviceId(ref)) ?? this.open(ref)).store;
  }

  all(): ServiceCounters[] {
    return [...this.stores.values()];
  }

  onApplicationShutdown(): void {
    this.stores.forEach(({ store }) => store.close());
  }

  private open(service: ServiceRef): ServiceCounters {
    this.dropUnused();
    const { client } = this.redis;
    const store = client
      ? new RedisStore(client, service)
      : new MemoryStore({ budget: this.budget });
    const opened = { service, store };
    this.stores.set(serviceId(service), opened);
    return opened;
  }

  /** Lets go of the stores of removed services, once that loses no spending. */
  private dropUnused(): void {
    this.stores.forEach(({ service, store }, id) => {
      if (this.snapshots.peek(service) || (store instanceof MemoryStore && store.size > 0)) return;
      store.close();
      this.stores.delete(id);
    });
  }
}
