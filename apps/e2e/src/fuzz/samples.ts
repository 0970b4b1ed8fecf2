import type { Policy } from '@spillway/contracts';
import type { Spillway } from '@spillway/sdk';

const rate = { kind: 'rate', limit: 5, per: '1s', scope: 'instance' } as const;

/** Valid policies that between them use each section. */
export const POLICIES: readonly Policy[] = [
  {
    version: 1,
    rules: [
      {
        ...rate,
        name: 'customers',
        match: { method: 'GET', path: '/api/:id/*' },
        except: [{ ip: ['192.0.2.0/24'] }],
        by: ['user'],
        burst: 9,
        overrides: [{ match: { tier: ['vip'] }, limit: 50 }],
      },
      { ...rate, name: 'paced', algorithm: 'leaky-bucket', queue: { maxWait: '1s', size: 2 } },
      { name: 'pool', kind: 'concurrency', limit: 3, by: ['header.x-key'], onMissing: 'skip' },
      {
        name: 'fuse',
        kind: 'breaker',
        failureRate: '50%',
        window: '10s',
        probes: 2,
        timeout: '1s',
      },
      {
        name: 'staff',
        kind: 'access',
        action: 'allow',
        match: { tier: 'a*' },
        only: { user: 'u' },
      },
    ],
  },
  {
    rules: [{ ...rate, name: 'all', algorithm: 'sliding-window', by: ['user'] }],
    features: { search: true, quality: 'high' },
    presets: [
      { name: 'lean', level: 1, features: { search: false }, rules: { all: { limit: 1 } } },
      { name: 'core', level: 2, refuse: [{ priority: 'low' }], except: { tier: 'vip' } },
    ],
    experiments: [{ name: 'tight', share: '50%', by: ['user'], rules: { all: { limit: 2 } } }],
  },
  {
    sla: { template: 'core', dailyQps: 400, peakQps: 900, overrides: { p99: '300ms' } },
    rules: [{ ...rate, name: 'all', algorithm: 'fixed-window' }],
    schedules: [
      {
        name: 'sale',
        timeZone: 'Asia/Tokyo',
        from: '2020-01-01 00:00',
        until: '2090-01-01 00:00',
        factor: 2,
      },
      {
        name: 'night',
        timeZone: 'UTC',
        days: ['mon'],
        from: '22:00',
        until: '06:00',
        rules: { all: { limit: 1 } },
      },
    ],
  },
];

/** Puts the rules in force to work. None of this may throw, whatever they are. */
export async function exercise(spillway: Spillway): Promise<void> {
  const request = { method: 'GET', path: '/api/1/x', ip: '198.51.100.7', user: 'u', tier: 'vip' };
  const leaving = new AbortController();
  const { signal } = leaving;
  const calls = [request, {}].map((attributes) => spillway.enter('work', attributes, { signal }));
  leaving.abort();
  for (const permit of await Promise.all(calls)) permit.settle('failure');
  spillway.feature('search', request);
  spillway.group('tight', request);
}
