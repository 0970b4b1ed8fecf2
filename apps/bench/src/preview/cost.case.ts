import type { Decision } from '@spillway/sdk';
import { userKeys } from '../decisions/limiters';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';
import { connect, send } from './connected';

const [recording, work] = process.argv.slice(2) as ['on' | 'off', 'admit' | 'refuse'];
const limit = work === 'admit' ? 1_000_000 : 1;
const rule = { name: 'per-user', kind: 'rate', limit, per: '1h', by: ['user'], scope: 'instance' };
await send('PUT', 'cost/policy', { rules: [rule] });
const on = recording === 'on';
const spillway = await connect('cost', { record: { traffic: on, refusals: on } });
const keys = userKeys(8_192);

// Long rounds, so that the figure holds the requests that are recorded and the reports that follow.
answer(
  await nanosecondsEach(10_000_000, async (calls) => {
    let passed = 0;
    for (let done = 0; done < calls; done += 100_000) {
      for (let n = 0; n < 100_000; n++) {
        const user = keys[n % keys.length];
        if ((spillway.check('api', { user }) as Decision).allowed) passed++;
      }
      await new Promise(setImmediate);
    }
    return passed;
  }),
);
