import { traceRowSchema, type RateRule, type TraceRow } from '@spillway/contracts';
import type { Quota } from '../counter';
import { KeyMaker } from '../limit/key';
import { Quotas } from '../limit/quotas';
import { compileMatch, compileMatches } from '../match/compile-match';
import { DEFAULT_IPV6_PREFIX, Request } from '../match/request';
import type { Recorded } from './coverage';
import type { Pace } from './pace';

/** Whether another rule refused the request, and if so, before or after this one had its turn. */
export type Elsewhere = 'earlier' | 'later' | undefined;

/** A recorded request that the rule applies to. */
export interface Hit {
  readonly atMs: number;
  readonly instance: string;
  readonly stream: string;
  /** Undefined for a request that the rule refuses for lack of an attribute. */
  readonly key: string | undefined;
  /** The key, on one instance if that is the rule's scope. */
  readonly counter: string;
  readonly quota: Quota;
  readonly overridden: boolean;
  readonly cost: number;
  readonly priority: string | undefined;
  readonly elsewhere: Elsewhere;
  /** The requests that it stands for, and when they came. */
  readonly count: number;
  readonly fromMs: number;
  readonly toMs: number;
}

export interface Selection {
  /** Between them they stand for all matching traffic. */
  runs: Hit[];
  /** Every request of the sampled keys. */
  ofKeys: Hit[];
  /** Undefined when no sample holds this rule's keys whole. */
  level: number | undefined;
  records: number;
  /** True when each record stands for itself alone. */
  whole: boolean;
  /** True when the rule takes part of a resource's traffic, so that a run's count is an estimate. */
  partial: boolean;
}

const SURROUNDINGS = { labels: {}, ipv6Prefix: DEFAULT_IPV6_PREFIX };

/** The attribute of `by` whose keys every segment has sampled, most fully. */
function bestSampler(reports: Recorded[], by: readonly string[]): [string, number] | undefined {
  const levelOf = (attribute: string): number =>
    reports.reduce((highest, { segment }) => {
      const level = segment?.samplers.find(([name]) => name === attribute)?.[1];
      return segment ? Math.max(highest, level ?? Infinity) : highest;
    }, 0);
  return by
    .map((attribute): [string, number] => [attribute, levelOf(attribute)])
    .filter(([, level]) => level < Infinity)
    .sort((a, b) => a[1] - b[1])[0];
}

function parseRows(text: string): unknown[] {
  try {
    return [JSON.parse(text)].flat();
  } catch {
    return [];
  }
}

/** Finds the records that `rule` applies to, with the engine's own matchers, keys and quotas. */
export async function select(
  rule: RateRule,
  reports: Recorded[],
  placeOf: (refuser: string) => Elsewhere,
  pace: Pace,
): Promise<Selection> {
  const [included, excluded] = [compileMatch(rule.match ?? {}), compileMatches(rule.except)];
  const [keys, quotas] = [new KeyMaker(rule), new Quotas(rule)];
  const [sampler, level] = bestSampler(reports, keys.by) ?? [];
  const found: Selection = { runs: [], ofKeys: [], level, records: 0, whole: true, partial: false };
  const taken = new Map<string, boolean>();

  for (const { instance, segment } of reports) {
    if (!segment) continue;
    const which = segment.samplers.findIndex(([name]) => name === sampler);
    for (const given of parseRows(segment.rows)) {
      if (pace.due()) await pace.pause();
      const row: TraceRow | undefined = traceRowSchema.safeParse(given).data;
      if (!row) continue;
      const [offsetMs, resource, outbound, cost, refusedBy, run, ranks, values] = row;
      const attributes: Record<string, string | null | undefined> = {};
      segment.attributes.forEach((name, column) => (attributes[name] = values[column]));
      const direction = outbound ? 'outbound' : 'inbound';
      const request = new Request(resource, direction, attributes, undefined, SURROUNDINGS);
      const key = keys.keyOf(request);
      const skipped = key === undefined && rule.onMissing === 'skip';
      const applies = included(request) && !excluded(request) && !skipped;
      found.records++;
      found.whole &&= run?.[0] === 1;
      found.partial ||= (taken.get(resource) ?? applies) !== applies;
      taken.set(resource, applies);
      if (!applies) continue;

      const atMs = segment.fromMs + offsetMs;
      const quota = quotas.quotaOf(request);
      const hit: Hit = {
        atMs,
        instance,
        stream: `${instance} ${resource}`,
        key,
        counter: rule.scope === 'cluster' ? `=${key}` : `${instance}=${key}`,
        quota,
        overridden: quota !== quotas.base,
        cost,
        priority: request.get('priority'),
        elsewhere: refusedBy === null ? undefined : placeOf(refusedBy),
        count: 1,
        fromMs: atMs,
        toMs: atMs,
      };
      if (run) {
        const [fromMs, toMs] = [segment.fromMs + run[1], segment.fromMs + run[2]];
        found.runs.push(run[0] === 1 ? hit : { ...hit, count: run[0], fromMs, toMs });
      }
      if (level === undefined || !(ranks[which]! >= level)) continue;
      found.ofKeys.push(hit);
      // A request that lacks another attribute of `by` has a key that this sample does not follow.
      const strays = request.get(sampler!) !== undefined && keys.by.some((n) => !request.get(n));
      if (strays) found.level = undefined;
    }
  }
  return found;
}
