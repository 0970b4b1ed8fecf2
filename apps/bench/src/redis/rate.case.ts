import { ok } from 'node:assert';
import { once } from 'node:events';
import { Spillway } from '@spillway/sdk';
import { Redis } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { userKeys } from '../decisions/limiters';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';

const IN_FLIGHT = 128;
const LIMIT = 1_000_000_000;

const [name, mode, url] = process.argv.slice(2) as [string, 'exact' | 'leased', string];
const keys = userKeys(mode === 'exact' ? 8_192 : 1);
const client = new Redis(url, { enableAutoPipelining: true });
await once(client, 'ready');
await client.flushall();

/** The calls that are left of the round. Each caller takes the next when its last is decided. */
let left = 0;

async function spillwayCaller(): Promise<() => Promise<void>> {
  const rule = {
    name: 'per-user',
    match: { resource: 'api' },
    limit: LIMIT,
    per: '1h',
    by: ['user'],
    exact: mode === 'exact',
  };
  const spillway = new Spillway({
    redis: url,
    service: 'bench',
    cacheDir: false,
    storeDeadlineMs: 5_000,
    // A decision made without Redis is a refusal, and so fails the case.
    policy: { rules: [{ kind: 'rate', scope: 'cluster', onStoreFailure: 'refuse', ...rule }] },
  });
  await spillway.ready();
  return async () => {
    while (left > 0) {
      const decision = spillway.check('api', { user: keys[--left % keys.length] });
      ok((decision instanceof Promise ? await decision : decision).allowed);
    }
  };
}

function peerCaller(): () => Promise<void> {
  const limiter = new RateLimiterRedis({ storeClient: client, points: LIMIT, duration: 3_600 });
  return async () => {
    while (left > 0) await limiter.consume(keys[--left % keys.length]!);
  };
}

const caller = name === 'spillway' ? await spillwayCaller() : peerCaller();
// A round must span several leases, or it would time the spending of one.
const round = name !== 'spillway' ? 20_000 : mode === 'exact' ? 60_000 : 3_000_000;
const nanoseconds = await nanosecondsEach(round, (calls) => {
  left = calls;
  return Promise.all(Array.from({ length: IN_FLIGHT }, caller));
});
answer(1e9 / nanoseconds);
