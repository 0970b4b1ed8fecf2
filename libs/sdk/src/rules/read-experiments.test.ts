import { tempDir } from '@spillway/testbed';
import { expect, it } from 'vitest';
import { snapshotOf, startFakeServer } from '../../test/fake-server';
import { readRules } from './read-rules';

const experiment = { name: 'light', share: '100%', features: { quality: 'low' } };
const policy = { features: { quality: 'high' }, experiments: [experiment] };
const ann = { user: 'ann' };

it('follows a pushed experiment, keeps it across a restart, and stops when it is halted', async () => {
  const server = await startFakeServer(snapshotOf(1, [], { policy }));
  const cacheDir = tempDir();
  const first = server.connect({ cacheDir });
  await first.ready();
  await first.close();
  const second = server.connect({ cacheDir });
  expect(second.status().source).toBe('cache');
  expect([second.group('light', ann), second.feature('quality', ann)]).toEqual([
    'treatment',
    'low',
  ]);
  expect(second.baggage(ann, 'a=1')).toBe('a=1,spillway.light=treatment');

  const patch = { experiment: { name: 'light', state: 'halted' } };
  const halt = { id: '1', kind: 'experiment', owner: 'guardrails', reason: 'errors', sinceMs: 0 };
  server.push(snapshotOf(2, [], { policy, live: [{ ...halt, patch }] }));
  await expect.poll(() => second.feature('quality', ann)).toBe('high');
  expect([second.group('light', ann), second.baggage(ann)]).toEqual(['control', undefined]);
});

it.each([
  [{ experiments: {} }, 'experiments'],
  [{ experiments: [{ name: 'light' }] }, 'experiments[0].share'],
  [{ experiments: [experiment, experiment] }, 'another is named "light"'],
  [{ baggage: { trust: 7 } }, 'baggage.trust'],
])('rejects %j', (broken, cause) => {
  expect(() => readRules({ ...policy, ...broken }, undefined)).toThrow(cause);
});

it('keeps the last version of an experiment that it cannot read, and then trusts nobody', () => {
  const baggage = { trust: { ip: '10.0.0.1' } };
  const guarded = { ...experiment, guardrails: { novel: true } };
  const before = readRules({ ...policy, experiments: [guarded], baggage }, undefined);
  expect(before.skipped).toEqual([]);
  const newer = {
    experiments: [{ ...experiment, share: '1%', novel: true }],
    baggage: { ...baggage, novel: true },
  };
  const after = readRules({ ...policy, ...newer }, before.policy);
  expect([after.policy.experiments, after.policy.baggage]).toEqual([[experiment], undefined]);
  expect(after.skipped.map(({ rule }) => rule)).toEqual(['(experiment light)', '(baggage)']);
});
