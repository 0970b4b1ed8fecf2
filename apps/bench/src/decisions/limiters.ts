import { Spillway, type Decision } from '@spillway/sdk';
import { MemoryStore, type Options } from 'express-rate-limit';
import { TokenBucket } from 'limiter';
import { RateLimiterMemory } from 'rate-limiter-flexible';

const HOUR_MS = 3_600_000;

/** Decides `calls` requests, going round `keys`, and answers how many passed. */
export type Loop = (keys: readonly string[], calls: number) => number | Promise<number>;

function spillwayWith(limit: number): Spillway {
  const rule = { name: 'per-user', match: { resource: 'api' }, limit, per: '1h', by: ['user'] };
  return new Spillway({ policy: { rules: [{ kind: 'rate', ...rule }] } });
}

/** Each library, set to `limit` an hour for each key and called as its own docs show. */
export const LIMITERS = {
  spillway(limit: number): Loop {
    const spillway = spillwayWith(limit);
    return (keys, calls) => {
      let passed = 0;
      for (let n = 0; n < calls; n++) {
        const user = keys[n % keys.length];
        if ((spillway.check('api', { user }) as Decision).allowed) passed++;
      }
      return passed;
    };
  },

  'spillway, awaited'(limit: number): Loop {
    const spillway = spillwayWith(limit);
    return async (keys, calls) => {
      let passed = 0;
      for (let n = 0; n < calls; n++) {
        if ((await spillway.check('api', { user: keys[n % keys.length] })).allowed) passed++;
      }
      return passed;
    };
  },

  limiter(limit: number): Loop {
    const buckets = new Map<string, TokenBucket>();
    return (keys, calls) => {
      let passed = 0;
      for (let n = 0; n < calls; n++) {
        const key = keys[n % keys.length]!;
        let bucket = buckets.get(key);
        if (!bucket) {
          bucket = new TokenBucket({
            bucketSize: limit,
            tokensPerInterval: limit,
            interval: HOUR_MS,
          });
          bucket.content = limit;
          buckets.set(key, bucket);
        }
        if (bucket.tryRemoveTokens(1)) passed++;
      }
      return passed;
    };
  },

  'express-rate-limit'(limit: number): Loop {
    const store = new MemoryStore();
    store.init({ windowMs: HOUR_MS } as Options);
    return async (keys, calls) => {
      let passed = 0;
      for (let n = 0; n < calls; n++) {
        if ((await store.increment(keys[n % keys.length]!)).totalHits <= limit) passed++;
      }
      return passed;
    };
  },

  'rate-limiter-flexible'(limit: number): Loop {
    const limiter = new RateLimiterMemory({ points: limit, duration: HOUR_MS / 1_000 });
    return async (keys, calls) => {
      let passed = 0;
      for (let n = 0; n < calls; n++) {
        try {
          await limiter.consume(keys[n % keys.length]!);
          passed++;
        } catch {
          // It refuses by rejecting.
        }
      }
      return passed;
    };
  },
};

export type LimiterName = keyof typeof LIMITERS;

export function userKeys(count: number): string[] {
  return Array.from({ length: count }, (_, n) => `user-${n}`);
}
