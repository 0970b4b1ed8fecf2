import {
  startChild,
  startRedisCluster,
  startRedisSentinel,
  workspaceRoot,
} from '@spillway/testbed';
import { expect, it, onTestFinished } from 'vitest';

const SCRIPT = `
import { Spillway } from '@spillway/sdk';
const rule = { name: 'r', kind: 'rate', limit: 9, per: '1h', scope: 'cluster', onStoreFailure: 'refuse' };
const options = { service: 'orders', cacheDir: false, logger: false, storeDeadlineMs: 10_000 };
const spillway = new Spillway({ ...options, redis: process.argv[1], policy: { rules: [rule] } });
await spillway.ready();
console.log((await spillway.check('api')).allowed);
`;

it.each([
  ['Cluster', startRedisCluster],
  ['Sentinel', startRedisSentinel],
])(
  'a script on %s gets its answer and exits without close(), also when it is gone',
  async (_, start) => {
    const redis = await start();
    onTestFinished(() => redis.close());
    const run = async () => {
      const args = ['--input-type=module', '-e', SCRIPT, redis.url];
      const child = startChild(process.execPath, args, { cwd: workspaceRoot() });
      onTestFinished(() => child.close());
      return [(await child.exited).code, child.output().trim()];
    };
    expect(await run()).toEqual([0, 'true']);
    await redis.close();
    expect(await run()).toEqual([0, 'false']);
  },
);
