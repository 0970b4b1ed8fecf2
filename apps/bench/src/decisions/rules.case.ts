import { strictEqual } from 'node:assert';
import { Spillway, type Decision } from '@spillway/sdk';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';
import { userKeys } from './limiters';

const [count, attribute] = process.argv.slice(2) as [string, 'resource' | 'path' | 'tenant'];
const matchOf = (n: number): Record<string, string> => ({
  [attribute]: attribute === 'path' ? `/api/area-${n}/:id` : `name-${n}`,
});
// The rule that matches comes last.
const rules = Array.from({ length: Number(count) }, (_, index) => {
  const n = Number(count) - 1 - index;
  const rule = { name: `rule-${n}`, match: matchOf(n), limit: 1_000_000, per: '1h', by: ['user'] };
  return { kind: 'rate' as const, ...rule };
});
const spillway = new Spillway({ policy: { rules } });
const keys = userKeys(8_192);

answer(
  await nanosecondsEach(200_000, (calls) => {
    let matched = 0;
    for (let n = 0; n < calls; n++) {
      const attributes = { user: keys[n % keys.length], path: '/api/area-0/7', tenant: 'name-0' };
      if ((spillway.check('name-0', attributes) as Decision).rule === 'rule-0') matched++;
    }
    strictEqual(matched, calls);
  }),
);
