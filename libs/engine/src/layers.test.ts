import { editBetween, validatePolicy, withEdit } from '@spillway/contracts';
import { describe, expect, test } from 'vitest';
import { rig } from '../test/rig';
import { resolveLayers } from './layers';

const START_MS = Date.UTC(2030, 0, 1);
const HOUR_MS = 3_600_000;

const state = (patch, forMs?) => ({
  ...{ id: 'id', kind: 'any', owner: 'me', reason: 'test', sinceMs: START_MS, patch },
  expiresAtMs: forMs && START_MS + forMs,
});
const trialOf = (before, after, forMs?) =>
  state({ trial: { summary: '', ...editBetween(before, validatePolicy(after)) } }, forMs);
const SHADOW = { shadow: { scope: 'service' } };
const LEVEL_1 = { degradation: { preset: 'lean', level: 1, automatic: false } };

const rate = (name, limit, more = {}) => ({
  ...{ name, kind: 'rate', algorithm: 'sliding-window', per: '30d', limit },
  ...{ match: { resource: name }, ...more },
});
const sale = (more) => ({
  ...{ name: 'sale', timeZone: 'Asia/Tokyo', from: '2030-01-01 10:00', until: '2030-01-01 11:00' },
  ...more,
});

function running(policy, live = []) {
  const made = rig([]);
  made.engine.apply({ policy: validatePolicy(policy), live });
  return { ...made, passes: (count, resource) => made.passes(count, {}, resource) };
}

test('each layer wins over those before it', () => {
  const limit = { a: { limit: 5 } };
  const policy = {
    rules: [rate('a', 1)],
    schedules: [sale({ factor: 2 })],
    experiments: [{ name: 'e', share: '5%', rules: { a: { limit: 4, mode: 'enforce' } } }],
    presets: [{ name: 'lean', level: 1, rules: limit, except: { tier: 'vip' } }],
  };
  const trial = trialOf(policy, { ...policy, rules: [rate('a', 3)] });
  const resolve = (hours, ...live) => resolveLayers({ policy, live }, START_MS + hours * HOUR_MS);
  const limits = (...when) => {
    const { rules, treatments } = resolve(...when);
    return [rules[0].limit, treatments.get('a').rule.limit];
  };
  expect(limits(0)).toEqual([1, 4]);
  expect(limits(1)).toEqual([2, 4]);
  expect(limits(1, trial)).toEqual([3, 4]);
  expect(limits(1, trial, state(LEVEL_1))).toEqual([5, 5]);
  const { rules, variants, treatments } = resolve(1, state(LEVEL_1), state(SHADOW));
  const versions = [...rules, ...variants.get('a').rules, ...treatments.get('a').variants.rules];
  expect(versions.map(({ mode }) => mode)).toEqual(Array(5).fill('shadow'));
});

describe('a schedule', () => {
  const policy = {
    rules: [rate('a', 10)],
    features: { extras: true },
    schedules: [sale({ factor: 2, features: { extras: false } })],
  };

  test('starts and ends on time with no push, and what was spent stays spent', () => {
    const { clock, engine, passes } = running(policy);
    clock.advance(HOUR_MS - 1);
    expect([passes(15, 'a'), engine.feature('extras')]).toEqual([10, true]);
    clock.advance(1);
    expect([passes(5, 'a'), engine.feature('extras')]).toEqual([5, false]);
    clock.advance(HOUR_MS);
    expect([passes(5, 'a'), engine.feature('extras')]).toEqual([0, true]);
  });

  test("goes by the server's clock, whichever way this machine's is wrong", () => {
    const { clock, engine } = running(policy);
    engine.setServerTime(START_MS + 3 * HOUR_MS);
    engine.setServerTime(START_MS + HOUR_MS - 1_000);
    expect(engine.feature('extras')).toBe(true);
    clock.advance(1_000);
    expect(engine.feature('extras')).toBe(false);
  });

  test('follows a wall clock that steps, where there is no server', () => {
    const { clock, engine } = running(policy);
    clock.stepWall(HOUR_MS);
    clock.advance(60_000);
    expect(engine.feature('extras')).toBe(false);
  });

  test('scales bursts and overrides, multiplies with others, and keeps 0 apart', () => {
    const overrides = [{ match: { user: 'vip' }, limit: 100 }];
    const keyed = { algorithm: 'token-bucket', burst: 20, by: ['user'], overrides };
    const { rules } = resolveLayers(
      {
        policy: validatePolicy({
          rules: [rate('a', 10, keyed), rate('shut', 0), rate('one', 1), rate('set', 10)],
          schedules: [
            sale({ factor: 0.1 }),
            sale({ name: 'more', factor: 3, factorOn: ['a', 'set'], rules: { set: { limit: 7 } } }),
          ],
        }),
      },
      START_MS + HOUR_MS,
    );
    expect(rules.map(({ limit }) => limit)).toEqual([3, 0, 1, 7]);
    expect(rules[0]).toMatchObject({ burst: 6, overrides: [{ limit: 30 }] });
  });
});

describe('a trial', () => {
  const saved = { rules: [rate('kept', 5), rate('gone', 5)], features: { extras: true } };
  const edited = { rules: [rate('new', 1), rate('kept', 8)], features: { extras: false } };

  test('changes, adds and removes rules, then reverts by itself with the counts kept', () => {
    const { clock, engine, passes } = running(saved);
    expect([passes(9, 'kept'), passes(4, 'gone')]).toEqual([5, 4]);
    engine.apply({ policy: saved, live: [trialOf(saved, edited, 600_000)] });
    clock.advance(599_999);
    const seen = () => [
      ...['kept', 'gone', 'new'].map((r) => passes(9, r)),
      engine.feature('extras'),
    ];
    expect(seen()).toEqual([3, 9, 1, false]);
    clock.advance(1);
    expect(seen()).toEqual([0, 1, 9, true]);
  });

  test('leaves a schedule the fields that it does not change', () => {
    const policy = {
      rules: [rate('a', 5, { except: { tier: 'vip' } })],
      schedules: [sale({ factor: 2 })],
    };
    const live = [trialOf(policy, { ...policy, rules: [rate('a', 5)] })];
    expect(resolveLayers({ policy, live }, START_MS + HOUR_MS).rules).toEqual([rate('a', 10)]);
  });

  test.each([edited, { rules: [] }, { ...saved, rules: saved.rules.toReversed() }])(
    'confirms to exactly what was sent: %#',
    (after) => expect(withEdit(saved, editBetween(saved, after))).toEqual(after),
  );
});

describe('the shadow switch', () => {
  const on = (name) => ({ name, match: { resource: name } });
  const policy = {
    rules: [
      rate('rate', 0),
      rate('keyed', 0, { by: ['user'] }),
      { ...on('slots'), kind: 'concurrency', limit: 0 },
      { ...on('trip'), kind: 'breaker', minimumCalls: 1, openFor: '1h' },
      { ...on('deny'), kind: 'access', action: 'deny' },
      { ...on('watch'), kind: 'access', action: 'deny', mode: 'shadow' },
      rate('off', 0, { mode: 'off' }),
    ],
    presets: [{ name: 'lean', level: 1, refuse: { resource: 'extra' } }],
  };
  const RESOURCES = ['rate', 'keyed', 'slots', 'trip', 'deny', 'watch', 'off', 'extra'];

  test('leaves only access rules refusing, says whom it spared, and ends by itself', () => {
    const { clock, engine, enter } = running(policy, [state(SHADOW, 60_000), state(LEVEL_1)]);
    enter({}, 'trip').settle('failure');
    const refused = () =>
      RESOURCES.filter((r) => !enter({ user: 'ann', ip: '192.0.2.1' }, r).allowed);
    expect(refused()).toEqual(['deny']);
    const spared = engine.drain().rules.filter(({ shadowed }) => shadowed > 0);
    expect(Object.fromEntries(spared.map(({ rule, topKeys }) => [rule, topKeys]))).toEqual({
      rate: [['rate from 192.0.2.1', 1]],
      keyed: [['ann', 1]],
      slots: [['slots from 192.0.2.1', 1]],
      trip: [['trip from 192.0.2.1', 1]],
      watch: [['watch from 192.0.2.1', 1]],
      'preset.level-1': [['extra from 192.0.2.1', 1]],
    });
    clock.advance(60_000);
    expect(refused()).toEqual(['rate', 'keyed', 'slots', 'trip', 'deny', 'extra']);
  });

  test('yields to a breaker that an operator holds open', () => {
    const hold = state({ hold: { rule: 'trip', state: 'open' } });
    expect(running(policy, [state(SHADOW), hold]).enter({}, 'trip').allowed).toBe(false);
  });
});
