import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LIMITS, serviceId } from '@spillway/contracts';
import type { CounterReply, CounterRequest, ServiceRef } from '@spillway/contracts';
import { KeyBudget } from '@spillway/engine';
import { MemoryStore, RedisStore, type CounterStore } from '@spillway/quota';
import { RedisConnection } from '../redis/redis-connection';

/** The shared counters of every service: in Redis where there is one, else in this process. */
@Injectable()
export class Counters implements OnApplicationShutdown {
  private readonly stores = new Map<string, MemoryStore | RedisStore>();
  private readonly budget = new KeyBudget(LIMITS.keys);

  constructor(private readonly redis: RedisConnection) {}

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

  storeOf(service: ServiceRef): CounterStore {
    const id = serviceId(service);
    let store = this.stores.get(id);
    if (!store) {
      const { client } = this.redis;
      store = client ? new RedisStore(client, service) : new MemoryStore({ budget: this.budget });
      this.stores.set(id, store);
    }
    return store;
  }

  onApplicationShutdown(): void {
    this.stores.forEach((store) => store.close());
  }
}
