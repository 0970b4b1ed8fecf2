import { expect, onTestFinished, test } from 'vitest';
import { Spillway } from '.';
import { MemoryStore } from './store';

const rule = { name: 'all', kind: 'rate', limit: 6, per: '1h', scope: 'cluster' } as const;

function fleetOn(store, more = { logger: false }) {
  return [1, 2].map(() => {
    const options = { policy: { rules: [rule] }, store, instances: 2, storeDeadlineMs: 10_000 };
    const spillway = new Spillway({ ...options, ...more });
    onTestFinished(() => spillway.close());
    return spillway;
  });
}

async function admitted(spillway, calls) {
  let count = 0;
  while (calls-- > 0) if ((await spillway.check('job')).allowed) count++;
  return count;
}

test('instances on a store of their own share one limit', async () => {
  const [first, second] = fleetOn(new MemoryStore());
  expect([await admitted(first, 5), await admitted(second, 5)]).toEqual([5, 1]);
});

test.each([
  ['rejects', () => Promise.reject(new Error('down'))],
  ['throws', () => JSON.parse('')],
  ['gives no promise', () => undefined],
  ['answers nonsense', async () => [{ granted: 'all' }]],
])('each enforces its share while the store %s', async (_fault, exchange) => {
  const [spillway] = fleetOn({ exchange });
  expect(await admitted(spillway, 10)).toBe(3);
  expect(spillway.status()).toMatchObject({ storeDown: true, decidedWithoutStore: 10 });
});

test('a store needs the number of instances when nothing counts them', () => {
  expect(() => new Spillway({ policy: {}, store: new MemoryStore() })).toThrow(
    'instances: is required',
  );
});

test("a store's error is logged once, and so is its return", async () => {
  const lines = [];
  const logger = { warn: (line) => lines.push(line), info: (line) => lines.push(line) };
  const memory = new MemoryStore();
  let calls = 0;
  const exchange = async (requests) => {
    if (++calls <= 2) throw new Error(`no table, try ${calls}`);
    return memory.exchange(requests);
  };
  const [spillway] = fleetOn({ exchange }, { logger });
  await admitted(spillway, 4);
  expect(lines).toEqual([
    'spillway: the counter store failed: no table, try 1',
    'spillway: the counter store answers again',
  ]);
});
