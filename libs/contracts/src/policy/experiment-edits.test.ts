import { expect, test } from 'vitest';
import { promoted } from './experiment-edits';

test('promotion adds a patch of a generated rule to the SLA’s overrides', () => {
  const sla = { template: 'core', dailyQps: 10, peakQps: 30 };
  const experiment = { name: 'x', share: '5%', rules: { 'sla.rate': { limit: 50 } } };
  const other = { name: 'y', share: '5%' };
  const policy = {
    sla: { ...sla, overrides: { p99: '1s', rules: { 'sla.rate': { limit: 40, burst: 90 } } } },
    experiments: [experiment, other],
  };
  expect(promoted(policy, experiment)).toEqual({
    sla: { ...sla, overrides: { p99: '1s', rules: { 'sla.rate': { limit: 50, burst: 90 } } } },
    experiments: [other],
  });
});
