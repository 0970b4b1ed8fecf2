import { parsePolicy, toYaml } from '@spillway/contracts';
import { ImportError, IMPORTERS } from '@spillway/importers';
import { Spillway } from '@spillway/sdk';
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { builtInFields, cases, damaged, FUZZ_TIMEOUT, garbled, traps } from './mutations';
import { exercise } from './samples';

const pristine = builtInFields();
afterEach(() => expect(builtInFields()).toBe(pristine));

const perMinute = { unit: 'minute', requests_per_unit: 5 };
const SAMPLES = {
  envoy: {
    domain: 'shop',
    descriptors: [
      { key: 'user', rate_limit: { ...perMinute, name: 'users' }, shadow_mode: true },
      { key: 'user', value: 'staff*', rate_limit: { unlimited: true } },
      {
        key: 'plan',
        value: 'free',
        descriptors: [{ key: 'path', rate_limit: { ...perMinute, replaces: [{ name: 'users' }] } }],
      },
    ],
  },
  sentinel: [
    {
      resource: 'GET:/a/{id}',
      count: 5,
      controlBehavior: 2,
      maxQueueingTimeMs: 9,
      limitApp: 'web',
    },
    { resource: 'warm', count: 5, controlBehavior: 1, warmUpPeriodSec: 3, limitApp: 'other' },
    {
      resource: 'a.*',
      regex: true,
      count: 5,
      clusterMode: true,
      clusterConfig: { thresholdType: 1 },
    },
    { resource: 'hot', paramIdx: 0, count: 5, paramFlowItemList: [{ object: 'x', count: 9 }] },
    { resource: 'pay', grade: 0, count: 200, timeWindow: 5, slowRatioThreshold: 0.5 },
    { app: 'shop', rule: { resource: 'admin', limitApp: 'a,b', strategy: 0 } },
    { highestCpuUsage: 0.8, qps: 100, maxThread: 10, avgRt: 50 },
  ],
  list: {
    rate_limit: {
      enabled: true,
      rules: [
        {
          name: 'orders',
          path: '/orders/{id}',
          method: ['POST'],
          limit: 5,
          burst: 9,
          unit: 'second',
        },
        { path: '/api/*', limit: '60', unit: 'min' },
      ],
    },
  },
};

describe.each(Object.entries(IMPORTERS))('the %s importer', (format, importer) => {
  /** The policy, or undefined after an error that names the file and what is wrong. */
  function read(text: string) {
    try {
      return importer([{ name: 'source', text }]).policy;
    } catch (error) {
      if (!(error instanceof ImportError)) throw error;
      expect(error.message).toMatch(/^source: \S/);
      expect(error.message).not.toMatch(/call stack|Cannot read|is not a function|\[object /);
      return undefined;
    }
  }

  test('refuses a damaged file clearly, or gives a policy that runs', FUZZ_TIMEOUT, async () => {
    const sample = SAMPLES[format];
    const texts = fc.oneof(
      damaged([sample]).map((value) => JSON.stringify(value)),
      garbled([toYaml(sample), JSON.stringify(sample)]),
    );
    const spillway = new Spillway({ policy: {} });
    onTestFinished(() => spillway.close());
    const outcomes = new Set();
    const property = fc.asyncProperty(texts, async (text) => {
      const policy = read(text);
      outcomes.add(policy !== undefined);
      if (!policy) return;
      spillway.update(parsePolicy(toYaml(policy), { forService: policy.service ?? 'any' }));
      await exercise(spillway);
    });
    await fc.assert(property, cases(100));
    expect(outcomes.size).toBe(2);
  });

  test('refuses deep, circular and multiplying files', () => {
    const field = { envoy: 'descriptors', sentinel: 'clusterConfig', list: 'rate_limit' }[format];
    for (const text of traps(field)) expect(read(text)).toBeUndefined();
  });
});
