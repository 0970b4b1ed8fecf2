import { validatePolicy, withSchedule } from '@spillway/contracts';
import { expect, it } from 'vitest';
import { experimentRig } from '../../test/experiment-rig';
import { explain, resolveLayers } from '../index';

const auto = { name: 'auto', kind: 'concurrency', limit: 'auto', floor: 4, ceiling: 50 };
const adapt = { floor: 50, cpu: '80%' };
const rate = { name: 'rate', kind: 'rate', limit: 100, per: '1s', scope: 'cluster', adapt };
const shed = { name: 'shed', kind: 'overload' };
const rules = [auto, rate, shed];

it.each([
  [{ ...auto, by: ['user'] }, /by: does not go with "limit: auto"/],
  [{ ...auto, scope: 'cluster' }, /scope: "cluster" does not go/],
  [{ ...auto, floor: 51 }, /above the ceiling of 50/],
  [{ ...auto, limit: 5 }, /floor: belongs to "limit: auto"/],
  [{ ...auto, limit: 'many' }, /must be a whole number or "auto"/],
  [{ ...rate, limit: 10 }, /floor is above "limit"/],
  [{ ...rate, adapt: { floor: 1 } }, /needs a signal/],
  [{ ...shed, cpu: 80 }, /a bare number is ambiguous/],
])('refuses %j', (rule, message) => {
  expect(() => validatePolicy({ rules: [rule] })).toThrow(message);
});

it('lets a preset pin a moving limit and change a threshold', () => {
  const patches = { auto: { limit: 2 }, rate: { limit: 10 }, shed: { cpu: '60%' } };
  const policy = validatePolicy({
    rules: [{ ...auto, limit: 'AUTO' }, rate, shed],
    presets: [{ name: 'low', level: 1, rules: patches }],
  });
  const state = { id: '1', kind: 'degradation', owner: 'me', reason: 'test', sinceMs: 0 };
  const live = [{ ...state, patch: { degradation: { preset: 'low', level: 1 } } }];
  expect(resolveLayers({ policy, live }, 0).rules).toMatchObject([
    { limit: 2, floor: undefined },
    { limit: 10, adapt: { floor: 10 } },
    { cpu: '60%' },
  ]);
});

it("multiplies a range by a schedule's factor", () => {
  const doubled = validatePolicy({ rules }).rules.map((rule) =>
    withSchedule(rule, { name: 'sale', factor: 2 }),
  );
  expect(doubled).toEqual([
    { ...auto, ceiling: 100 },
    { ...rate, limit: 200, adapt: { ...adapt, floor: 100 } },
    shed,
  ]);
});

it('holds the treatment of an experiment to auto, and the control to its number', () => {
  const { run, userIn, enter } = experimentRig({ kind: 'concurrency', limit: 2 });
  run({ by: ['user'], rules: { r0: { limit: 'auto' } } });
  const held = (group) =>
    Array.from({ length: 30 }, () => enter(userIn(group))).filter((p) => p.allowed).length;
  expect([held('control'), held('treatment')]).toEqual([2, 18]);
});

it('explains that only an instance knows', async () => {
  const fleet = { remaining: async () => 100, tripped: () => ({ tripped: 0, instances: 1 }) };
  const request = { resource: 'api', attributes: {}, cost: 1, direction: 'inbound' as const };
  const { decision, rules: met } = await explain(
    { policy: validatePolicy({ rules }) },
    request,
    0,
    fleet,
  );
  expect(decision).toEqual({ allowed: true, certain: false });
  expect(met.map(({ rule, verdict }) => `${rule} ${verdict}`)).toEqual([
    'shed unknown',
    'rate unknown',
    'auto unknown',
  ]);
});
