import { performance } from 'node:perf_hooks';
import { LIMITS, type TrafficReport } from '@spillway/contracts';
import { register, type Registry, type RegistryContentType } from 'prom-client';
import { z } from 'zod';
import { readOptions } from '../options';
import type { Spillway } from '../spillway';
import { Taps } from '../taps';
import { SHARED_FAMILIES, type Observed } from './families';
import { metricOf, single, type Family, type Labels } from './family';
import { TrafficTotals } from './traffic-totals';

/** Not the server's, so that a sum over one name never counts a call twice. */
const PREFIX = 'spillway_sdk_';

export interface MetricsOptions {
  /** prom-client's default registry unless given. */
  registry?: Registry<RegistryContentType>;
  /** The most rules, and resources in each direction, with series of their own. 200 unless given. */
  maxNames?: number;
}

const optionsSchema = z.strictObject({
  registry: z
    .custom<Registry<RegistryContentType>>(
      (registry) => typeof (registry as Registry | null)?.registerMetric === 'function',
      'must be a prom-client Registry',
    )
    .optional(),
  maxNames: z.int().min(0).max(LIMITS.resources).default(200),
});

interface Instance extends Observed {
  latest: TrafficReport;
  /** Undefined without a server. */
  connected: boolean | undefined;
  storeDown: boolean;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function gauge(name: string, help: string, read: Family<Instance>['read']): Family<Instance> {
  return { name, type: 'gauge', help, read };
}

const FAMILIES: readonly Family<Instance>[] = [
  ...SHARED_FAMILIES,
  gauge('in_flight_requests', 'Admitted calls that have not ended.', ({ latest }) =>
    ['inbound', 'outbound'].map((direction) => ({
      labels: { direction },
      value: sum(latest.resources.map((row) => (row.direction === direction ? row.inFlight : 0))),
    })),
  ),
  gauge('queued_requests', 'Calls that wait in a queue.', ({ latest }) =>
    single(sum(latest.rules.map(({ queued }) => queued))),
  ),
  gauge('connected', '1 while the server is being heard.', ({ connected }) =>
    single(connected === undefined ? undefined : Number(connected)),
  ),
  gauge('store_down', '1 while fleet-wide limits are decided without their store.', (instance) =>
    single(Number(instance.storeDown)),
  ),
];

/** By the registry's first metric, which is gone once the registry is cleared. Then by service. */
const readers = new WeakMap<object, Map<string, () => [Labels, Instance]>>();

function readersOf(registry: Registry<RegistryContentType>): Map<string, () => [Labels, Instance]> {
  const firstOf = (): object => registry.getSingleMetric(PREFIX + FAMILIES[0]!.name) ?? {};
  const known = readers.get(firstOf());
  if (known) return known;
  const services = new Map<string, () => [Labels, Instance]>();
  // A registry asks all of its metrics in one turn, and they share one reading.
  let reading: [Labels, Instance][] | undefined;
  const read = (): [Labels, Instance][] => {
    if (!reading) queueMicrotask(() => (reading = undefined));
    return (reading ??= [...services.values()].map((readOne) => readOne()));
  };
  for (const family of FAMILIES) registry.registerMetric(metricOf(PREFIX, family, read));
  readers.set(firstOf(), services);
  return services;
}

/**
 * Adds an instance's metrics to a prom-client registry. Instances of several services can share one.
 *
 * @returns A function that takes them out again.
 */
export function registerMetrics(spillway: Spillway, options: MetricsOptions = {}): () => void {
  const taps = Taps.of(spillway);
  if (!taps) throw new TypeError('registerMetrics() needs a Spillway: registerMetrics(spillway)');
  const { registry = register, maxNames } = readOptions('registerMetrics', optionsSchema, options);
  const { service = '' } = spillway;
  const services = readersOf(registry);
  if (services.has(service)) {
    throw new Error(
      `This registry already has the metrics of ${service ? `"${service}"` : 'a Spillway'}. ` +
        'Give each instance its own "service", or its own "registry".',
    );
  }

  const totals = new TrafficTotals({ maxNames, latencyBy: 'resource' });
  let latest: TrafficReport = { resources: [], rules: [], breakers: [] };
  const stopListening = taps.listen((report) => totals.add((latest = report), performance.now()));
  const read = (): [Labels, Instance] => {
    taps.poll();
    totals.expire(performance.now());
    const { level, revision, connected, storeDown } = spillway.status();
    const instance = { totals, latest, breakers: latest.breakers, level, revision, storeDown };
    return [
      service ? { service } : {},
      { ...instance, terms: taps.slaTerms(), connected: taps.reported ? connected : undefined },
    ];
  };
  services.set(service, read);
  return () => {
    stopListening();
    if (services.get(service) === read) services.delete(service);
  };
}
