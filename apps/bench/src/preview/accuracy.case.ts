import { setTimeout as sleep } from 'node:timers/promises';
import type { Preview } from '@spillway/contracts';
import { answer } from '../isolate';
import { connect, send } from './connected';

export interface Accuracy {
  rule: string;
  /** Undefined when the preview gave no estimate. */
  previewed: number | undefined;
  happened: number;
  recordedShare: number | undefined;
}

const SECONDS = 7.5;
const USERS = 300;
const RULES = {
  'all callers': { limit: 1_500 },
  'each user': { limit: 4, by: ['user'] },
};

const shape = process.argv[2] as 'steady' | 'spiky';
const rateAt = (atMs: number): number =>
  shape === 'steady' ? 2_500 : atMs % 2_500 < 400 ? 8_000 : 1_000;
const requests: { atMs: number; user: string }[] = [];
for (
  let atMs = 0;
  atMs < SECONDS * 1_000;
  atMs -= (1_000 * Math.log(Math.random())) / rateAt(atMs)
) {
  requests.push({ atMs, user: `user-${Math.floor(Math.random() * USERS)}` });
}

/** Sends the requests, on time, to three instances of a new service. Gives the refused share. */
async function offer(service: string, rules: object[]): Promise<number> {
  await send('PUT', `${service}/policy`, { rules });
  const instances = await Promise.all([1, 2, 3].map(() => connect(service)));
  const startMs = performance.now();
  const decisions = [];
  for (const [index, { atMs, user }] of requests.entries()) {
    while (performance.now() - startMs < atMs) await sleep(1);
    decisions.push(instances[index % instances.length]!.check('api', { user }));
  }
  const refused = (await Promise.all(decisions)).filter(({ allowed }) => !allowed);
  await Promise.all(instances.map((instance) => instance.close()));
  return refused.length / requests.length;
}

await offer(shape, []);
await sleep(1_500);
const results: Accuracy[] = [];
for (const [index, [name, fields]] of Object.entries(RULES).entries()) {
  const rule = { name: 'draft', kind: 'rate', per: '1s', scope: 'cluster', ...fields };
  const preview = await send<Preview>('POST', `${shape}/preview`, { rule });
  const estimate = preview.outcome === 'estimate' ? preview : undefined;
  results.push({
    rule: name,
    previewed: estimate?.refusedShare,
    happened: await offer(`${shape}-${index}`, [rule]),
    recordedShare: estimate && estimate.basis.records / estimate.basis.requests,
  });
}
answer(results);
