import type { Policy, RateRule, Rule } from '@spillway/contracts';

export const SERVICE = 'shop';
/** A service whose instances live for a moment, so that its metrics must have gaps. */
export const VISITOR = 'visitor';

function rate(name: string, fields: Partial<RateRule>): RateRule {
  const match = { resource: name };
  return { name, kind: 'rate', match, limit: 20, per: '1s', scope: 'instance', ...fields };
}

const strict = { scope: 'cluster', onStoreFailure: 'refuse' } as const;
const forever = { algorithm: 'sliding-window', per: '30d', limit: 1_000_000 } as const;

/** Each instance offers each of these 50 calls a second. */
export const BOUNDED: readonly RateRule[] = [
  rate('local-bucket', { burst: 10 }),
  rate('local-fixed', { algorithm: 'fixed-window' }),
  rate('local-sliding', { algorithm: 'sliding-window' }),
  rate('fleet-bucket', { scope: 'cluster', limit: 40, burst: 20 }),
  rate('fleet-fixed', { ...strict, algorithm: 'fixed-window', limit: 40 }),
  rate('fleet-sliding', { ...strict, algorithm: 'sliding-window', limit: 40 }),
  rate('fleet-exact', { ...strict, exact: true, limit: 40, burst: 20 }),
];

const STATEFUL: readonly Rule[] = [
  // `narrow` is fleet-wide, so it is asked after `budget` has been charged.
  rate('budget', { ...forever, match: { resource: ['narrow', 'budget'] } }),
  rate('fleet-budget', { ...forever, ...strict, exact: true }),
  {
    name: 'tripped',
    kind: 'breaker',
    match: { resource: 'tripped' },
    minimumCalls: 1,
    openFor: '1h',
  },
  {
    name: 'line',
    kind: 'concurrency',
    match: { resource: 'line' },
    limit: 1,
    queue: { maxWait: '1h', size: 10 },
  },
];

export const POLICY: Policy = {
  rules: [
    { name: 'denied', kind: 'access', match: { resource: 'denied' }, action: 'deny' },
    rate('narrow', { scope: 'cluster', limit: 10 }),
    rate('local-keys', { match: { resource: 'keys' }, by: ['user'] }),
    rate('fleet-keys', { match: { resource: 'keys' }, by: ['user'], scope: 'cluster' }),
    ...BOUNDED,
    ...STATEFUL,
  ],
};

export const EDITABLE: readonly Rule[] = [...STATEFUL, ...STATEFUL, ...BOUNDED];

/** `rule` with other numbers, none of which may start it afresh. Bounded rules keep theirs. */
export function edited(rule: Rule, marker: string, step: number): Rule {
  const marked = { ...rule, description: marker };
  if (!STATEFUL.includes(rule)) return marked;
  if (marked.kind === 'breaker') return { ...marked, failureRate: `${1 + (step % 99)}%` };
  if (marked.kind === 'concurrency')
    return { ...marked, queue: { maxWait: '1h', size: 11 + step } };
  return { ...marked, limit: forever.limit + step } as Rule;
}
