import { strictEqual } from 'node:assert';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';
import { LIMITERS, userKeys, type LimiterName } from './limiters';

const [name, work] = process.argv.slice(2) as [LimiterName, 'admit' | 'refuse'];
const keys = userKeys(8_192);
const loop = LIMITERS[name](work === 'admit' ? 1_000_000 : 1);
await loop(keys, keys.length);

answer(
  await nanosecondsEach(250_000, async (calls) =>
    strictEqual(await loop(keys, calls), work === 'admit' ? calls : 0),
  ),
);
