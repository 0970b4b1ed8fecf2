import type { ServiceStatus } from '@spillway/contracts';
import { expect, test } from 'vitest';
import { summarize } from '../fleet/health';
import { findProblems } from './problems';

const rates = { admittedPerS: 100, refusedPerS: 0, errorsPerS: 1, p50Ms: 2, p99Ms: 9, inFlight: 0 };
const rule = {
  passedPerS: 0,
  refusedPerS: 0,
  shadowedPerS: 0,
  withoutStorePerS: 0,
  evictedPerS: 0,
  keys: 0,
  held: 0,
  queued: 0,
};
const calm: ServiceStatus = {
  service: 'orders',
  atMs: 100_000,
  revision: 1,
  instances: 3,
  instancesCurrent: 3,
  instancesWithoutStore: 0,
  endpoints: 0,
  endpointsWithoutStore: 0,
  openBreakers: 0,
  rates,
  lastReportAtMs: 99_000,
  live: [],
  resources: [{ ...rates, resource: 'GET /orders', direction: 'inbound', refusedBy: [] }],
  rules: [{ ...rule, rule: 'trial', shadowedPerS: 50 }],
  breakers: [],
};
const titles = (status: ServiceStatus) => findProblems(status).map(({ title }) => title);

test('a few errors and a shadow rule are no problem', () => {
  expect(titles(calm)).toEqual([]);
  expect(summarize(calm)).toEqual([{ kind: 'healthy', title: 'Healthy' }]);
});

test('a service without figures never looks healthy', () => {
  const silent = { ...calm, rates: null, resources: [] };
  expect(titles(silent)).toEqual(['No instance is reporting']);
  expect(summarize(silent).map(({ kind }) => kind)).toEqual(['silent']);
});

test('what suspends a limit comes first, and an open breaker is named once', () => {
  expect(
    titles({
      ...calm,
      instancesCurrent: 2,
      instancesWithoutStore: 1,
      resources: [{ ...calm.resources[0]!, errorsPerS: 40 }],
      rules: [
        { ...rule, rule: 'light', refusedPerS: 1 },
        { ...rule, rule: 'heavy', refusedPerS: 90, evictedPerS: 5 },
        { ...rule, rule: 'bank', refusedPerS: 7 },
      ],
      breakers: [{ rule: 'bank', resource: 'pay', open: 1, halfOpen: 0, closed: 2, instances: [] }],
    }),
  ).toEqual([
    'Deciding without the store',
    'Evicting keys: heavy',
    'Breaker open: pay',
    'Failing: GET /orders',
    'Refusing: heavy',
    'Refusing: light',
    '1 instance on old rules',
  ]);
});

test('a degradation leads, is no hold, and its refusals lead to no rule', () => {
  const patch = { degradation: { preset: 'core-only', level: 3, automatic: false } };
  const degraded = {
    ...calm,
    instancesWithoutStore: 1,
    live: [{ id: '1', kind: 'degradation', owner: 'ada', reason: 'load', sinceMs: 0, patch }],
    rules: [{ ...rule, rule: 'preset.level-3', refusedPerS: 5 }],
  };
  expect(summarize(degraded).map(({ kind }) => kind)).toEqual(['degraded', 'withoutStore']);
  expect(findProblems(degraded).map(({ title, target }) => [title, target])).toEqual([
    ['Degraded: level 3', 'degradation'],
    ['Deciding without the store', 'instances'],
    ['Refusing: level 3', 'degradation'],
  ]);
});
