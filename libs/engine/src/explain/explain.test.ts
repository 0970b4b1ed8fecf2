import {
  describeDecision,
  explainRequestSchema,
  factsOf,
  validatePolicy,
} from '@spillway/contracts';
import { expect, it } from 'vitest';
import { Engine, ManualClock } from '../index';
import { explain } from './explain';

const NOW_MS = Date.UTC(2030, 0, 1, 12);
const cluster = { kind: 'rate', per: '1s', scope: 'cluster' };
const policy = validatePolicy({
  rules: [
    { name: 'orders', ...cluster, match: { resource: 'POST /orders' }, limit: 100, by: ['user'] },
    { name: 'local', kind: 'rate', per: '1s', limit: 5, match: { resource: 'search' } },
    {
      name: 'keys',
      ...cluster,
      limit: 9,
      by: ['header.x-api-key'],
      onMissing: 'refuse',
      match: { path: '/v1/*' },
    },
    {
      name: 'free',
      ...cluster,
      limit: 0,
      match: { resource: 'POST /orders', tier: 'free' },
      except: { user: 'ada' },
    },
    { name: 'watch', ...cluster, limit: 0, mode: 'shadow', match: { tier: 'trial' } },
    { name: 'admin', kind: 'access', action: 'deny', match: { path: '/admin/*' } },
    { name: 'pay', kind: 'breaker', match: { resource: 'payments' } },
  ],
  experiments: [
    {
      name: 'strict',
      share: '0%',
      force: { treatment: { user: 'bob' } },
      rules: { orders: { limit: 50 } },
    },
  ],
  presets: [
    {
      name: 'tight',
      level: 1,
      rules: { orders: { limit: 10 } },
      except: { tier: 'vip' },
      refuse: { path: '/extras' },
    },
  ],
});
const state = (patch) => ({ id: 'x', kind: 'x', owner: 'ops', reason: 'load', sinceMs: 0, patch });
const DEGRADED = [state({ degradation: { preset: 'tight', level: 1, automatic: false } })];

function ask(resource, attributes = {}, { live = [], remaining = 7, tripped = 0, cost = 1 } = {}) {
  const request = explainRequestSchema.parse({ resource, attributes, cost });
  const fleet = { remaining: async () => remaining, tripped: () => ({ tripped, instances: 3 }) };
  return explain({ policy, live, keySecret: 'secret', revision: 4 }, request, NOW_MS, fleet);
}

it('names the layer that set the numbers, the group and the level', async () => {
  const facts = async (attributes, live = []) =>
    factsOf((await ask('POST /orders', attributes, { live })).rules.at(-1)!).join('; ');
  expect(await facts({ user: 'ada' })).toBe('limit 100 per 1s; key ada; 7 left; set by policy');
  expect(await facts({ user: 'bob' })).toMatch(/^limit 50 .* policy, then experiment strict$/);
  expect(await facts({ user: 'bob' }, DEGRADED)).toMatch(/^limit 10 .* then preset tight$/);
  expect(await facts({ user: 'ada', tier: 'vip' }, DEGRADED)).toMatch(/^limit 100 .* by policy$/);
  expect(await ask('POST /orders', { user: 'bob' }, { live: DEGRADED })).toMatchObject({
    revision: 4,
    level: 1,
    preset: 'tight',
    groups: { strict: 'treatment' },
  });
});

it.each([
  ['POST /orders', { user: 'eve', tier: 'free' }, 1],
  ['POST /orders', { user: 'ada', tier: 'free' }, 1],
  ['POST /orders', { user: 'ada' }, 11],
  ['GET /v1/things', {}, 1],
  ['GET /public/../admin/users', {}, 1],
  ['GET /extras', {}, 1],
  ['GET /', { tier: 'trial' }, 1],
])('decides %s %j as an instance does', async (resource, attributes, cost) => {
  const engine = new Engine({ clock: new ManualClock(NOW_MS) });
  engine.apply({ policy, live: DEGRADED });
  const { allowed, rule, reason } = await engine.check(resource, attributes, { cost });
  const { decision } = await ask(resource, attributes, { live: DEGRADED, cost });
  expect([decision.allowed, decision.rule, decision.reason]).toEqual([
    allowed,
    reason && rule,
    reason,
  ]);
});

it('goes by the state of the fleet, and says what it cannot know', async () => {
  const said = async (resource, fleet) =>
    describeDecision(await ask(resource, { user: 'ada' }, fleet));
  expect(await said('POST /orders', { remaining: 0 })).toBe('Refused by orders, with HTTP 429');
  expect(await said('payments', { tripped: 3 })).toBe('Refused by pay, with HTTP 503');
  expect(await said('payments', { tripped: 1 })).toMatch(/^Admitted, unless/);
  expect(await said('search', {})).toMatch(/^Admitted, unless/);
  const live = [state({ hold: { rule: 'pay', state: 'closed' } })];
  expect(await said('payments', { tripped: 3, live })).toBe('Admitted');
});

it('says why a near rule does not apply, and leaves out the far ones', async () => {
  const nearOf = async (attributes) => (await ask('POST /orders', attributes)).near;
  expect(await nearOf({ user: 'ada', tier: 'free' })).toEqual([
    { rule: 'free', why: 'Its "except" spares this request.' },
    { rule: 'watch', why: 'It needs tier to be trial, and it is free.' },
  ]);
  expect((await nearOf({}))[0]!.why).toBe('It needs tier to be free, and the request has no tier.');
});

it('shows a credential only as its hash', async () => {
  const explanation = await ask('GET /v1/things', { 'header.X-Api-Key': 'sk-123' });
  expect(explanation.rules[0]).toMatchObject({
    verdict: 'passes',
    key: expect.stringMatching(/^~hash:/),
  });
  expect(JSON.stringify(explanation)).not.toContain('sk-123');
});

it('gives the group of an outbound call, and no certain verdict on the breaker of a group', async () => {
  const experiments = [
    { name: 'x', share: '100%', match: { direction: 'outbound' }, rules: { pay: {} } },
  ];
  const request = { resource: 'payments', direction: 'outbound', attributes: { user: 'ada' } };
  const { groups, decision } = await explain(
    { policy: validatePolicy({ rules: policy.rules, experiments }) },
    explainRequestSchema.parse(request),
    NOW_MS,
    { remaining: async () => 1, tripped: () => ({ tripped: 2, instances: 2 }) },
  );
  expect([groups, decision]).toEqual([{ x: 'treatment' }, { allowed: true, certain: false }]);
});
