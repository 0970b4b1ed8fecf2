import { serviceId, type ServiceRef } from '@spillway/contracts';
import type { RedisClient } from '@spillway/quota';

const ABSENT_AFTER_MS = 7_000;

const ANSWER = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZADD', KEYS[1], now, ARGV[1])
redis.call('PEXPIRE', KEYS[1], ${ABSENT_AFTER_MS})
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - ${ABSENT_AFTER_MS})
return { now, redis.call('ZCARD', KEYS[1]) }`;

/** Without a server, this is how an instance learns the time and the size of its fleet. */
export class RollCall {
  readonly #key: string;

  constructor(
    private readonly client: RedisClient,
    service: ServiceRef,
    private readonly bootId: string,
  ) {
    this.#key = `spillway:roll-call:${serviceId(service)}`;
  }

  async answer(): Promise<{ timeMs: number; instances: number }> {
    const reply = await this.client.eval(ANSWER, 1, this.#key, this.bootId);
    const [timeMs, instances] = reply as [number, number];
    return { timeMs, instances };
  }

  async leave(): Promise<void> {
    await this.client.zrem(this.#key, this.bootId);
  }
}
