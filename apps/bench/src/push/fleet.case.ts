import { Spillway } from '@spillway/sdk';
import { answer } from '../isolate';
import { INSTANCES, Rounds, type Edit } from './workload';

const [url, token, edit] = process.argv.slice(2) as [string, string, Edit];
const service = edit.replace(' ', '-');
const policyUrl = `${url}/api/v1/environments/default/services/${service}/policy`;
const rounds = new Rounds(policyUrl, token, edit);

// The cache is written after a snapshot is applied, and real instances do not share one disk queue.
const options = { url, token, service, cacheDir: false, logger: false } as const;
await Promise.all(
  Array.from({ length: INSTANCES }, async () => {
    const spillway = new Spillway({ ...options, timing: { readyMs: 60_000 } });
    await spillway.ready();
    spillway.on('snapshot', rounds.arrived);
  }),
);
answer(await rounds.measure());
