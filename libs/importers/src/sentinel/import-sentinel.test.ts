import { expect, test } from 'vitest';
import { formatFinding } from '../result';
import { importSentinel } from './import-sentinel';

const fileOf = (rules, name = 'rules.json') => ({ name, text: JSON.stringify(rules, null, 2) });
function read(...rules) {
  const { policy, untranslated } = importSentinel([
    fileOf(rules.map((rule) => ({ resource: 'a', ...rule }))),
  ]);
  return {
    rules: policy.rules.map(({ name, ...rule }) => rule),
    noted: untranslated.map(({ field }) => field),
  };
}

const match = { resource: 'a' };
const rate = { kind: 'rate', match, per: '1s', scope: 'instance' };
const qps = { ...rate, algorithm: 'sliding-window', limit: 20 };
const paced = {
  ...rate,
  algorithm: 'leaky-bucket',
  limit: 20,
  queue: { maxWait: '500ms', size: 11 },
};
const breaker = {
  kind: 'breaker',
  match,
  minimumCalls: 5,
  window: '1s',
  openFor: '10s',
  probes: 1,
};
const keyed = { by: ['arg0'], onMissing: 'skip' };

test.each([
  [{ count: 20.9, id: 1, gmtCreate: 2, refResource: null }, qps, []],
  [{ count: '20', grade: 0 }, { kind: 'concurrency', match, limit: 20, scope: 'instance' }, []],
  [{ count: 20, controlBehavior: 1 }, { ...qps, warmUp: '10s' }, []],
  [{ count: 20, controlBehavior: 2 }, paced, []],
  [{ count: 20, controlBehavior: 3, warmUpPeriodSec: 60 }, { ...paced, warmUp: '1m' }, []],
  [
    { count: 0.5, controlBehavior: 2, maxQueueingTimeMs: 0 },
    { ...paced, limit: 5, per: '10s', queue: undefined },
    [],
  ],
  [{ count: 20, clusterMode: true }, qps, ['[0].clusterMode']],
  [
    {
      count: 20,
      clusterMode: true,
      clusterConfig: { thresholdType: 1, fallbackToLocalWhenFail: false },
    },
    { ...qps, scope: 'cluster', onStoreFailure: 'allow' },
    [],
  ],
  [
    { count: 20, resource: '^a\\..*', regex: true },
    { ...qps, match: { resource: 'a.*' }, by: ['resource'] },
    [],
  ],
  [
    { count: 20, resource: 'GET:/a/{id}' },
    { ...qps, match: { method: 'GET', path: '/a/:id' } },
    ['[0].resource'],
  ],
  [{ count: 20, limitApp: 'DEFAULT' }, qps, []],
  [{ count: 20, colour: 'red' }, qps, ['[0].colour']],
  [{ count: 20, resource: 'a[0-9]+', regex: true }, undefined, ['[0]']],
  [{ count: 20, strategy: 1, refResource: 'b' }, undefined, ['[0]']],
  [{ count: 20, strategy: 2, refResource: 'b' }, undefined, ['[0]']],
  [{ count: 20, intervalSec: 1 }, undefined, ['[0]']],
  [{ count: 0, timeWindow: 10 }, undefined, ['[0].grade', '[0]']],
  [
    { count: 20, timeWindow: 10 },
    { ...breaker, failureRate: '100%', slowRate: '100%', slowerThan: '20ms' },
    ['[0].grade'],
  ],
  [{ count: 0.5, grade: 1, timeWindow: 10 }, { ...breaker, failureRate: '50.0001%' }, []],
  [{ count: 5, grade: 2, timeWindow: 10 }, { ...breaker, failureCount: 6 }, []],
  [
    {
      rule: {
        resource: 'a',
        paramIdx: 0,
        count: 5,
        burstCount: 2,
        durationInSec: 60,
        paramFlowItemList: [{ object: '007', classType: 'String', count: 9 }],
      },
    },
    {
      ...rate,
      ...keyed,
      limit: 5,
      burst: 7,
      per: '1m',
      overrides: [{ match: { arg0: '007' }, limit: 9, burst: 11 }],
    },
    ['[0].rule.paramIdx'],
  ],
  [
    { paramIdx: 0, count: 5, grade: 0 },
    { kind: 'concurrency', match, ...keyed, limit: 5, scope: 'instance' },
    ['[0].paramIdx'],
  ],
  [
    { limitApp: 'x,y' },
    {
      kind: 'access',
      match: { ...match, origin: '*' },
      action: 'allow',
      only: { origin: ['x', 'y'] },
    },
    ['[0].limitApp'],
  ],
  [
    { limitApp: 'x', strategy: 1 },
    { kind: 'access', match: { ...match, origin: 'x' }, action: 'deny' },
    ['[0].limitApp'],
  ],
])('%j', (source, rule, noted) => {
  expect(read(source)).toEqual({ rules: rule ? [rule] : [], noted });
});

test('"other" counts each origin that has no rule of its own', () => {
  expect(read({ count: 20, limitApp: 'other' }, { count: 20, limitApp: 'web' }).rules).toEqual([
    { ...qps, match: { ...match, origin: '*' }, except: { origin: ['web'] }, by: ['origin'] },
    { ...qps, match: { ...match, origin: 'web' } },
  ]);
});

test('a system rule gives a rule for each threshold that is set', () => {
  const all = {
    resource: null,
    qps: 20,
    maxThread: 8,
    highestCpuUsage: 0.8,
    avgRt: 50,
    highestSystemLoad: 4,
  };
  const inbound = { match: { direction: 'inbound' } };
  expect(read(all)).toMatchObject({
    rules: [
      { ...qps, ...inbound },
      { kind: 'concurrency', ...inbound, limit: 8 },
      { kind: 'overload', cpu: '80%' },
      { kind: 'breaker', ...inbound, meanLatency: '50ms' },
    ],
    noted: ['[0].highestCpuUsage', '[0].avgRt', '[0].highestSystemLoad'],
  });
  expect(read({ resource: null, qps: -1, avgRt: -1 })).toEqual({ rules: [], noted: [] });
});

test('files join in one policy for their app, also with a BOM and CRLF', () => {
  const rule = { app: 'orders', resource: '下单', count: 1 };
  const files = [fileOf([rule, rule]), fileOf([{ ...rule, strategy: 1 }], 'more.json')];
  const imported = importSentinel(files);
  expect(imported.policy).toMatchObject({
    service: 'orders',
    rules: [{ name: 'unnamed' }, { name: 'unnamed-2' }],
  });
  expect(formatFinding(imported.untranslated[0])).toMatch(/^more.json: line 2: \[0\]: is left out/);
  const untidy = files.map(({ name, text }) => ({
    name,
    text: `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  }));
  expect(importSentinel(untidy)).toEqual(imported);
});

test.each([
  [{}, 'must be a JSON list'],
  [[{ resource: 'a', limitApp: 'default' }], 'line 2: [0].count: is required (in a flow rule)'],
  [[{ resource: 'a', count: 1, grade: 7 }], 'line 5: [0].grade: must be 0 (concurrency), 1 (QPS)'],
  [[{ resource: 'a', count: 2, grade: 1, timeWindow: 1 }], 'must be a ratio'],
  [['x', 'y'].map((app) => ({ app, qps: 1 })), 'import each app by itself'],
  [Array(1_001).fill({}), 'past the limit of 1000'],
])('an invalid file is refused: %#', (rules, cause) => {
  expect(() => importSentinel([fileOf(rules)])).toThrow(cause);
});
