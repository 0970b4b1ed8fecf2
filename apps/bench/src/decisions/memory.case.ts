import { strictEqual } from 'node:assert';
import { answer } from '../isolate';
import { LIMITERS, userKeys, type LimiterName } from './limiters';

const KEYS = 500_000;

async function usedBytes(): Promise<number> {
  for (let pass = 0; pass < 3; pass++) {
    await new Promise(setImmediate);
    gc!();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const loop = LIMITERS[process.argv[2] as LimiterName](1);
// The list of keys dies with this call, so what remains is what the library holds.
const offer = async (): Promise<number> => loop(userKeys(KEYS), KEYS);
const before = await usedBytes();
strictEqual(await offer(), KEYS);
const after = await usedBytes();
strictEqual(await offer(), 0, 'Keys were forgotten');
answer((after - before) / KEYS);
