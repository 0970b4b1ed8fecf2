import { parseRule, type LimitRule } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { describeAllowance, fleetLimit } from './allowance';
import { describeRule } from './describe-rule';

const rule = (fields: string) => parseRule(`{ name: r, ${fields} }`);

describe('describeRule', () => {
  it.each([
    [
      'kind: rate, match: { method: POST, path: /orders }, limit: 100, per: 1s, by: [user], scope: cluster',
      'Each user may call POST /orders 100 times a second, across the fleet.',
    ],
    [
      'kind: rate, limit: 1, per: 5s',
      'All callers together may call this service once every 5 seconds, on each instance.',
    ],
    [
      'kind: rate, match: { resource: login, tier: [a, b] }, limit: 6000, per: 60m, burst: 10, by: [user, ip]',
      'Each combination of user and IP address may call login 6,000 times an hour when tier is a or b, in bursts of up to 10, on each instance.',
    ],
    [
      'kind: rate, algorithm: leaky-bucket, limit: 20, per: 1.5s, queue: { maxWait: 2s }',
      'All callers together may call this service 20 times every 1,500 milliseconds, evenly spaced, on each instance. Calls over the limit wait up to 2 seconds.',
    ],
    [
      'kind: rate, match: { path: /api/* }, limit: 0, per: 1d, by: [user], overrides: [{ match: { tier: vip }, limit: 5 }, { match: { user: x }, limit: 9 }]',
      'Nobody may call /api/*. The limit is 5 when tier is vip (and 1 other override).',
    ],
    [
      'kind: concurrency, match: { resource: reports }, limit: 1, scope: cluster, except: [{ tier: vip }, { user: a, origin: b }]',
      'All callers together may have 1 call to reports in flight, across the fleet. It does not apply when tier is vip, or user is a and origin is b.',
    ],
    [
      'kind: breaker',
      'Calls to any resource stop for 5 seconds once 50% fail, of at least 20 calls in 10 seconds.',
    ],
    [
      'kind: breaker, match: { resource: payments }, failureRate: 25%, slowRate: 80%, slowerThan: 300ms, openFor: 1m, timeout: 1s',
      'Calls to payments stop for 1 minute once 25% fail or 80% take over 300 milliseconds, of at least 20 calls in 10 seconds. A call times out after 1 second.',
    ],
    [
      'kind: access, action: deny, match: { user: [a, b, c, d, e, f] }',
      'Calls to this service are refused when user is a, b, c or 3 others.',
    ],
    [
      'kind: access, action: allow, match: { path: /admin/* }, only: { ip: 10.0.0.0/8 }',
      'Calls to /admin/* are refused unless ip is 10.0.0.0/8.',
    ],
  ])('says { %s }', (fields, sentence) => {
    expect(describeRule(rule(fields))).toBe(sentence);
  });
});

describe('what the fleet will admit', () => {
  const limit = (fields: string) => rule(fields) as LimitRule;

  it('grows with the fleet only when the limit is for each instance', () => {
    const each = limit('kind: rate, limit: 50, per: 1s, scope: instance');
    expect(describeAllowance(each, 160)).toBe(
      'With 160 instances, the fleet will admit up to 8,000 calls a second. Each new instance adds 50.',
    );
    expect(describeAllowance(each, 0)).toBe(
      'Each instance that connects will admit 50 calls a second.',
    );
    expect(describeAllowance({ ...each, scope: 'cluster', by: ['user'] }, 160)).toBe(
      'The fleet will admit 50 calls a second for each key, however many instances run.',
    );
  });

  it('is a single figure only for a rule without keys', () => {
    expect(fleetLimit(rule('kind: rate, limit: 600, per: 1m'), 3)).toBe(30);
    expect(fleetLimit(rule('kind: concurrency, limit: 8'), 3)).toBe(24);
    expect(fleetLimit(rule('kind: concurrency, limit: 8, scope: cluster'), 3)).toBe(8);
    expect(fleetLimit(rule('kind: concurrency, limit: 8, by: [user]'), 3)).toBeUndefined();
    expect(fleetLimit(rule('kind: breaker'), 3)).toBeUndefined();
  });
});

it.each([
  [
    { kind: 'concurrency', limit: 'auto', ceiling: 200 },
    'Each instance finds from latency how many calls to this service it can have in flight, from 1 to 200.',
  ],
  [
    { kind: 'overload', cpu: '80%', eventLoopDelay: '50ms' },
    'An instance sheds a share of inbound calls to this service, lowest priority first, while event-loop delay is above 50 milliseconds or CPU is above 80%.',
  ],
  [
    { kind: 'breaker', failureCount: 5, meanLatency: '1s' },
    'Calls to any resource stop for 5 seconds once 5 calls fail in 10 seconds, or once mean latency is above 1 second.',
  ],
  [
    { kind: 'rate', limit: 90, per: '1s', warmUp: '30s', adapt: { floor: 9, failureRate: '10%' } },
    'All callers together may call this service 90 times a second, on each instance. The limit falls as low as 9 while the failure rate is above 10%. From cold it starts at a third, and rises over 30 seconds.',
  ],
] as const)('says what adapts in %j', (rule, sentence) => {
  expect(describeRule({ name: 'r', ...rule })).toBe(sentence);
});
