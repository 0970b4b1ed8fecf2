import { rm } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { preparedDataDir } from '@spillway/testbed';
import { ref } from '../../test/reports';
import { startTestServer } from '../../test/server';
import { Database } from '../database/database';
import { Counters } from './counters';

const hourly = {
  counter: 'c',
  algorithm: 'sliding-window',
  perMs: 3_600_000,
  limit: 5,
  capacity: 5,
};

async function passes(api, service: string, calls: number) {
  const take = { ...hourly, op: 'take', key: 'a\0', need: 1, want: 1, aheadMs: 0 };
  const replies = await api.get(Counters).exchange(ref(service), Array(calls).fill(take));
  return replies.filter(({ granted }) => granted > 0).length;
}

test('without Redis, what is spent stays spent across a clean restart', async () => {
  const dataDir = await preparedDataDir();
  let api = await startTestServer({ dataDir });
  onTestFinished(async () => {
    await api.close();
    await rm(dataDir, { recursive: true });
  });
  expect([await passes(api, 'orders', 9), await passes(api, 'billing', 2)]).toEqual([5, 2]);
  await api.close();

  api = await startTestServer({ dataDir });
  expect([await passes(api, 'orders', 9), await passes(api, 'billing', 9)]).toEqual([0, 3]);
  expect(await api.get(Database).savedCounter.count()).toBe(0);
});
