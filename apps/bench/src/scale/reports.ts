import { bucketOf, mergeHistograms } from '@spillway/contracts';
import type { Report, ResourceReport, RuleReport, TraceRow } from '@spillway/contracts';
import { rulesOf, serviceName, serviceOf, type Size } from './size';

export const ROUTES = 3;
export const CALLS_PER_S = 3;
/** One instance in this many refuses a call each second. */
const REFUSING = 20;
/** One service in this many misses its P99 target, so that alerts fire. */
const SLOW = 10;
/** Stands for the report's second. */
const SECOND = 1_234_567_890_123;

function resource(name: string, typicalMs: number): ResourceReport {
  const latencies = Array.from({ length: CALLS_PER_S }, () => typicalMs * (0.5 + Math.random()));
  return {
    resource: name,
    direction: name === 'upstream' ? 'outbound' : 'inbound',
    admitted: CALLS_PER_S,
    refused: 0,
    unavailable: 0,
    refusedBy: [],
    errors: 0,
    inFlight: 1,
    latency: mergeHistograms(latencies.map((ms) => [bucketOf(ms), 1])),
  };
}

function rule(area: number): RuleReport {
  const none = { refused: 0, shadowed: 0, withoutStore: 0, evicted: 0, held: 0, queued: 0 };
  return { rule: `rule-${area}`, passed: CALLS_PER_S, ...none, keys: 40, topKeys: [] };
}

function reportOf(instance: number, size: Size): Omit<Report, 'sequence'> {
  const service = serviceOf(instance, size);
  const areas = Array.from(
    { length: ROUTES },
    (_, n) => (instance * ROUTES + n) % rulesOf(service, size),
  );
  const typicalMs = service % SLOW === 1 ? 2_000 : 20;
  const inbound = areas.map((area) => resource(`GET /api/area-${area}/:id`, typicalMs));
  const rules = areas.map(rule);
  const rows = inbound.flatMap(({ resource: name }, route) =>
    Array.from({ length: CALLS_PER_S }, (_, call): TraceRow => {
      const atMs = 100 * (route * CALLS_PER_S + call);
      return [atMs, name, 0, 1, null, [1, atMs, atMs], [0], [`user-${instance}-${call}`]];
    }),
  );
  const report: Omit<Report, 'sequence'> = {
    secondMs: SECOND,
    cpu: 0.3,
    eventLoopDelayMs: 2,
    resources: [...inbound, resource('upstream', 5)],
    rules,
    breakers: [{ rule: 'calls', resource: 'upstream', state: 'closed', held: false, opened: 0 }],
    callers: service ? [{ caller: serviceName(Math.floor(service / 8)), host: '' }] : [],
    trace: {
      fromMs: SECOND,
      attributes: ['user'],
      samplers: [['user', 0]],
      seen: rows.length,
      rows: JSON.stringify(rows),
    },
  };
  if (instance % REFUSING === 0) {
    const [key, name] = [`user-${instance}`, rules[0]!.rule];
    Object.assign(inbound[0]!, { refused: 1, refusedBy: [[name, 1]] });
    Object.assign(rules[0]!, { refused: 1, topKeys: [[key, 1]] });
    const row = { rule: name, key, reason: 'rate', resource: inbound[0]!.resource, revision: 1 };
    report.refusals = { rows: [{ ...row, atMs: SECOND, count: 1 }], dropped: 0 };
  }
  return report;
}

/** Frames come from ready text, so that the fleet takes little CPU from the server. */
export function reporter(instance: number, size: Size): (secondMs: number) => string {
  const parts = JSON.stringify(reportOf(instance, size)).slice(1).split(String(SECOND));
  let sequence = 0;
  return (secondMs) =>
    `{"type":"report","report":{"sequence":${sequence++},${parts.join(String(secondMs))}}`;
}
