import type { Direction, TrafficReport } from '@spillway/contracts';
import { LatencyBuckets } from './latency-buckets';
import { NamedRows, type Room } from './named-rows';

export const DIRECTIONS = ['inbound', 'outbound'] as const;

export class ResourceTotals {
  admitted = 0;
  refused = 0;
  errors = 0;
  latency: LatencyBuckets | undefined = undefined;
}

export class RuleTotals {
  refused = 0;
  shadowed = 0;
  withoutStore = 0;
  evicted = 0;
  opened = 0;
}

export interface TotalsOptions {
  /** The most rules, and the most resources in each direction, that have series of their own. */
  maxNames: number;
  room?: Room;
  latencyBy: 'resource' | 'direction';
}

/** Adds up reports, each of which covers only a moment, into counters that never fall. */
export class TrafficTotals {
  readonly resources: Record<Direction, NamedRows<ResourceTotals>>;
  readonly rules: NamedRows<RuleTotals>;
  readonly latency = { inbound: new LatencyBuckets(), outbound: new LatencyBuckets() };
  readonly #byResource: boolean;

  constructor({ maxNames, room = { left: Infinity }, latencyBy }: TotalsOptions) {
    const resources = (): NamedRows<ResourceTotals> =>
      new NamedRows(() => new ResourceTotals(), maxNames, room);
    this.resources = { inbound: resources(), outbound: resources() };
    this.rules = new NamedRows(() => new RuleTotals(), maxNames, room);
    this.#byResource = latencyBy === 'resource';
  }

  add(report: TrafficReport, nowMs: number): void {
    for (const { resource, direction, admitted, refused, errors, latency } of report.resources) {
      const row = this.resources[direction].use(resource, nowMs);
      row.admitted += admitted;
      row.refused += refused;
      row.errors += errors;
      if (this.#byResource) (row.latency ??= new LatencyBuckets()).add(latency);
      else this.latency[direction].add(latency);
    }
    for (const { rule, refused, shadowed, withoutStore, evicted } of report.rules) {
      const row = this.rules.use(rule, nowMs);
      row.refused += refused;
      row.shadowed += shadowed;
      row.withoutStore += withoutStore;
      row.evicted += evicted;
    }
    for (const { rule, opened } of report.breakers) {
      if (opened > 0) this.rules.use(rule, nowMs).opened += opened;
    }
  }

  expire(nowMs: number): void {
    for (const rows of [...Object.values(this.resources), this.rules]) rows.expire(nowMs);
  }
}
