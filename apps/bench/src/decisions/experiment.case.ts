import { ok } from 'node:assert';
import { randomUUID } from 'node:crypto';
import { Spillway, type Decision, type Rule } from '@spillway/sdk';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';
import { userKeys } from './limiters';

const limit = { kind: 'rate', match: { resource: 'api' }, limit: 1e9, per: '1h' } as const;
const perUser: Rule = { ...limit, name: 'tested', by: ['user'] };

/** The experiment changes the rule named `tested`. */
const POLICIES = {
  keyed: [perUser],
  uuid: [perUser],
  total: [{ ...limit, name: 'tested' }],
  pipeline: [
    { ...perUser, overrides: [{ match: { tier: 'vip' }, limit: 2e9 }] },
    { ...limit, name: 'total' },
  ],
  'pipeline-total': [
    { ...perUser, name: 'per-user' },
    { ...limit, name: 'tested' },
  ],
  breaker: [{ name: 'tested', kind: 'breaker', match: { resource: 'api' } }],
} satisfies Record<string, Rule[]>;
export type ExperimentWork = keyof typeof POLICIES;

const [subject, work] = process.argv.slice(2) as ['with' | 'without', ExperimentWork];
const tested = work === 'breaker' ? { minimumCalls: 10 } : { limit: 5e8 };
const experiments = subject === 'with' ? [{ name: 'trial', share: '5%', rules: { tested } }] : [];
const spillway = new Spillway({ policy: { rules: POLICIES[work], experiments } });
// Through JSON, as a service would get them, so that each is one flat string.
const keys = JSON.parse(
  JSON.stringify(userKeys(8_192).map((key) => (work === 'uuid' ? randomUUID() : key))),
) as string[];
ok(keys.some((user) => spillway.group('trial', { user }) === 'treatment') === (subject === 'with'));

function checks(calls: number): void {
  let passed = 0;
  for (let n = 0; n < calls; n++) {
    if ((spillway.check('api', { user: keys[n % keys.length] }) as Decision).allowed) passed++;
  }
  ok(passed === calls);
}

const one = (): number => 1;

async function guards(calls: number): Promise<void> {
  let passed = 0;
  for (let n = 0; n < calls; n++) {
    passed += await spillway.guard('api', one, { attributes: { user: keys[n % keys.length] } });
  }
  ok(passed === calls);
}

answer(await nanosecondsEach(200_000, work === 'breaker' ? guards : checks));
