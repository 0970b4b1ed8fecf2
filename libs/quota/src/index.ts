export { connectRedis, type ConnectOptions, type RedisClient } from './redis/connect';
export { parseRedisUrl } from './redis/url';
export type { CounterStore } from './store';
