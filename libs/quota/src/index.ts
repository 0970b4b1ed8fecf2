export type { MakeStore } from './conformance/agreement';
export { storeChecks, type StoreCheck } from './conformance/conformance';
export { seeded } from './conformance/seeded';
export { Leases, type LeasesOptions } from './leases/leases';
export { MemoryStore, type Spending } from './memory/memory-store';
export { connectRedis, type ConnectOptions, type RedisClient } from './redis/connect';
export { RedisStore } from './redis/redis-store';
export { parseRedisUrl } from './redis/url';
export type { CounterStore } from './store';
