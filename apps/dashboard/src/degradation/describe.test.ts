import type { Policy } from '@spillway/contracts';
import { expect, test } from 'vitest';
import { activeIn, refusingLevel } from './active';
import { describeEnd, describeTrigger, effectsOf, featureAt, presetsInForce } from './describe';

const policy = {
  rules: [{ name: 'reports', kind: 'concurrency', match: { path: '/reports' }, limit: 8 }],
  features: { images: { value: 'high', cases: [{ match: { network: '2g' }, value: 'low' }] } },
  presets: [
    { name: 'c', level: 3, features: { images: false }, rules: { reports: { mode: 'off' } } },
    { name: 'a', level: 1, features: { images: 'medium' }, rules: { reports: { limit: 4 } } },
    {
      name: 'b',
      level: 2,
      features: { images: 'low' },
      rules: { reports: { limit: 2 } },
      refuse: { priority: 'low' },
      readOnly: true,
      except: { tier: 'vip' },
      recoverAfter: '2m',
    },
  ],
} satisfies Policy as Policy;
const [third, , second] = policy.presets!;

test('a preset says each change, from what the level below leaves', () => {
  expect(effectsOf(second!, policy).map(({ text }) => text)).toEqual([
    'Feature images is “low”.',
    'Rule reports changes limit from 4 to 2. All callers together may have 2 calls to /reports in flight, on each instance.',
    'Requests get a 503 when priority is low.',
    expect.stringContaining('read-only'),
    'Requests are spared these changes when tier is vip.',
  ]);
  expect(effectsOf(third!, policy)[1]?.text).toBe('Rule reports is switched off.');
});

test('those whom a preset spares get the value of the level below', () => {
  expect([0, 1, 2, 3].map((level) => featureAt('images', policy, level))).toEqual([
    '“high”, but “low” when network is 2g',
    '“medium”',
    '“low”; when tier is vip: “medium”',
    'off',
  ]);
});

test('a preview leaves out a value only when no request gets it', () => {
  const values = (level: number) =>
    presetsInForce(policy.presets, level).map(({ features }) => features?.images);
  expect(values(2)).toEqual(['low', 'medium']);
  expect(values(3)).toEqual([false, undefined, undefined]);
});

test('a trigger is said with its default spell', () => {
  expect(describeTrigger({ kind: 'p99', above: '200ms', resource: 'GET /a' })).toBe(
    'When P99 of GET /a is above 200 milliseconds for 30 seconds.',
  );
});

test('each kind of degradation says what ends it', () => {
  const degradation = { preset: 'b', level: 2, automatic: false };
  const state = { id: '1', kind: 'degradation', owner: 'ada', reason: 'load', sinceMs: 0 };
  const active = activeIn([{ ...state, patch: { degradation } }])!;
  expect(describeEnd(active, 0)).toBe('Lasts until someone recovers it.');
  expect(describeEnd({ ...active, expiresAtMs: 900_000 }, 300_000)).toBe(
    'Ends by itself in 10 min.',
  );
  expect(describeEnd({ ...active, automatic: true }, 0, second)).toBe(
    'Steps down a level after 2 minutes of calm.',
  );
});

test('only a preset’s name for its refusals gives a level', () => {
  expect(['preset.level-2', 'level-2', undefined].map(refusingLevel)).toEqual([
    2,
    undefined,
    undefined,
  ]);
});
