import { bucketOf, mergeHistograms, type ResourceReport } from '@spillway/contracts';

export const RESOURCES = 20;
export const CALLS_PER_S = 50;

/** One instance's resources for a second, as JSON: log-normal latencies around 2 to 97 ms. */
export function resourcesJson(): string {
  const resources = Array.from({ length: RESOURCES }, (_, index): ResourceReport => {
    const latenciesMs = Array.from({ length: CALLS_PER_S }, () => (2 + 5 * index) * logNormal(0.7));
    return {
      resource: `GET /api/catalog/section-${index}/:id`,
      direction: 'inbound',
      admitted: CALLS_PER_S,
      refused: 1,
      unavailable: 0,
      refusedBy: [[MARK, 1]],
      errors: 1,
      inFlight: 2,
      latency: mergeHistograms(latenciesMs.map((ms) => [bucketOf(ms), 1])),
    };
  });
  return JSON.stringify(resources);
}

/** Stands for the rule that refuses. Each second has its own, so it can be told on the socket. */
const MARK = '@mark';

export function markOf(secondMs: number): string {
  return `rule-${secondMs}`;
}

/** Made from ready text, so that the load takes little CPU from the server. */
export function reportFrame(resources: string, sequence: number, secondMs: number): string {
  const own = resources.replaceAll(MARK, markOf(secondMs));
  return `{"type":"report","report":{"sequence":${sequence},"secondMs":${secondMs},"cpu":0.4,"eventLoopDelayMs":2,"resources":${own},"rules":[],"breakers":[]}}`;
}

function logNormal(sigma: number): number {
  const radius = Math.sqrt(-2 * Math.log(1 - Math.random()));
  return Math.exp(sigma * radius * Math.cos(2 * Math.PI * Math.random()));
}
