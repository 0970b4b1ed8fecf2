import { connectRedis } from '@spillway/quota';
import { startProxy, startRedis } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { RedisLog } from './redis-log';

test('a slow Redis still hears of every report, and a late repeat waits for its answer', async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.port);
  const client = await connectRedis(`redis://127.0.0.1:${proxy.port}`, { onError() {} });
  onTestFinished(async () => {
    client.disconnect();
    await Promise.all([proxy.close(), redis.close()]);
  });
  const log = new RedisLog(client);
  await expect.poll(() => log.isOpen).toBe(true);

  proxy.stall();
  expect(await log.claim(['first'])).toEqual([true]);
  expect(await log.claim(['second'])).toEqual([true]);
  const repeated = log.claim(['first', 'second', 'third'], true);
  proxy.heal();
  expect(await repeated).toEqual([false, false, true]);
});
