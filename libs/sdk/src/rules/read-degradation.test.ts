import { tempDir } from '@spillway/testbed';
import { expect, it } from 'vitest';
import { rate, snapshotOf, startFakeServer } from '../../test/fake-server';
import { refusalOf } from '../http/answers';
import { readRules } from './read-rules';

const light = { name: 'light', level: 1, features: { extras: false }, except: { tier: 'vip' } };
const heavy = { name: 'heavy', level: 2, refuse: { resource: 'report' } };
const policy = { features: { extras: true }, presets: [light, heavy] };

function degraded(level: number, more = {}) {
  const patch = { degradation: { preset: 'any', level, automatic: false } };
  const state = { id: '1', kind: 'degradation', owner: 'me', reason: 'test', patch, sinceMs: 0 };
  return snapshotOf(level, [], { policy, live: [{ ...state, ...more }] });
}

it('follows a pushed level, and answers its refusals with 503', async () => {
  const server = await startFakeServer(snapshotOf(9, [], { policy }));
  const spillway = server.connect();
  await spillway.ready();
  expect([spillway.status().level, spillway.feature('extras')]).toEqual([0, true]);
  expect(spillway.feature('constructor')).toBeUndefined();
  server.push(degraded(2));
  await expect.poll(() => spillway.status().level).toBe(2);
  expect(spillway.feature('extras')).toBe(false);
  expect(spillway.feature('extras', { tier: 'vip' })).toBe(true);
  expect(refusalOf(await spillway.check('report')).problem).toMatchObject({
    status: 503,
    detail: expect.stringContaining('degraded'),
    'violated-policies': ['preset.level-2'],
  });
});

it('is still degraded after a restart with the server down', async () => {
  const server = await startFakeServer(degraded(1));
  const cacheDir = tempDir();
  const first = server.connect({ cacheDir });
  await first.ready();
  await first.close();
  server.down();
  const second = server.connect({ cacheDir });
  expect(second.status()).toMatchObject({ source: 'cache', level: 1 });
  expect(second.feature('extras')).toBe(false);
});

it.each([
  [{ features: [] }, 'features'],
  [{ features: { extras: null } }, 'features.extras'],
  [{ features: { extras: { value: true } } }, 'features.extras'],
  [{ presets: {} }, 'presets'],
  [{ presets: [null] }, 'presets[0]'],
  [{ presets: [{ name: 'light' }] }, 'presets[0].level'],
  [{ presets: [{ ...light, readOnly: 'yes' }] }, 'presets[0].readOnly'],
  [{ presets: [light, { ...heavy, level: 1 }] }, 'another has the level 1'],
])('rejects %j', (broken, cause) => {
  expect(() => readRules({ ...policy, ...broken }, undefined)).toThrow(cause);
});

it('keeps and reports the last version of what it cannot read, on every push', () => {
  const newer = {
    features: { extras: { value: false, cases: [], rollout: '5%' }, added: 1 },
    presets: [
      { ...light, name: 'renamed', shed: '5%' },
      { ...heavy, readOnly: true },
    ],
  };
  let previous = readRules(policy, undefined).policy;
  for (let push = 0; push < 2; push++) {
    const read = readRules(structuredClone(newer), previous);
    expect(read.policy.features).toEqual({ extras: true, added: 1 });
    expect(read.policy.presets).toEqual([light, { ...heavy, readOnly: true }]);
    expect(read.skipped).toEqual([
      { rule: '(preset renamed)', reason: expect.stringContaining('shed') },
      { rule: '(feature extras)', reason: expect.stringContaining('rollout') },
    ]);
    previous = read.policy;
  }
});

it('takes a preset whose triggers it does not know', () => {
  const read = readRules({ presets: [{ ...heavy, triggers: [{ kind: 'newer' }] }] }, undefined);
  expect(read).toMatchObject({ policy: { presets: [heavy] }, skipped: [] });
});

it('does not read an unchanged section again, and sees a changed one beside the same rules', () => {
  const first = readRules(policy, undefined).policy;
  const second = readRules({ ...structuredClone(policy), rules: [rate(1)] }, first).policy;
  expect(second.features).toBe(first.features);
  expect(second.presets).toBe(first.presets);
  const third = readRules({ features: { extras: 2 }, rules: [rate(1)] }, second).policy;
  expect(third).toEqual({ features: { extras: 2 }, rules: [rate(1)] });
});
