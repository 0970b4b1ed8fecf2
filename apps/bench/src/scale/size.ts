import type { Policy, Rule } from '@spillway/contracts';

export interface Size {
  instances: number;
  services: number;
  /** Rules, and also resources, of the large service. */
  rules: number;
  keys: number;
  days: number;
  /** Rows in each of the audit log, the timeline and the large service's refusal log. */
  records: number;
}

/** `times` the usual size. */
export function sizeOf(times: number): Size {
  return {
    instances: 1_000 * times,
    services: 50 * times,
    rules: 100 * times,
    keys: 100_000 * times,
    days: 3 * times,
    records: 10_000 * times,
  };
}

/** Service 0. It has a fifth of the instances, and the rest share the others evenly. */
export const LARGE = 'gateway';
const SMALL_RULES = 3;

export const serviceName = (service: number): string => (service ? `service-${service}` : LARGE);

export function serviceOf(instance: number, { instances, services }: Size): number {
  return instance < instances / 5 ? 0 : 1 + (instance % (services - 1));
}

export const rulesOf = (service: number, size: Size): number =>
  service ? SMALL_RULES : size.rules - 1;

/** Each `round` changes the limit of one rule. */
export function policyOf(service: number, size: Size, round = 0): Policy {
  const rates = Array.from({ length: rulesOf(service, size) }, (_, n): Rule => ({
    name: `rule-${n}`,
    kind: 'rate',
    match: { method: 'GET', path: `/api/area-${n}/:id` },
    by: ['user'],
    limit: 100 + (n === 0 ? round : 0),
    per: '1h',
    scope: 'instance',
  }));
  return {
    sla: { template: 'standard', dailyQps: 20_000, peakQps: 50_000 },
    rules: [
      ...rates,
      { name: 'calls', kind: 'breaker', match: { resource: 'upstream' }, failureRate: '50%' },
    ],
  };
}
