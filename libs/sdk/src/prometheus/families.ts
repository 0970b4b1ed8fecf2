import {
  durationMs,
  OVERFLOW_RESOURCE,
  shareRatio,
  type BreakerReport,
  type SlaTerms,
} from '@spillway/contracts';
import { single, type Family, type Labels, type Sample } from './family';
import { labelOf } from './named-rows';
import {
  DIRECTIONS,
  type ResourceTotals,
  type RuleTotals,
  type TrafficTotals,
} from './traffic-totals';

const MAX_BREAKERS = 50;

type BreakerState = Pick<BreakerReport, 'rule' | 'resource' | 'state'>;

/** What the server and the SDK both know of a service. */
export interface Observed {
  totals: TrafficTotals | undefined;
  breakers: readonly BreakerState[];
  level: number | undefined;
  revision: number | undefined;
  terms: SlaTerms | undefined;
}

function byResource(
  { totals }: Observed,
  read: (row: ResourceTotals, labels: Labels) => Sample[],
): Sample[] {
  return DIRECTIONS.flatMap((direction) =>
    (totals?.resources[direction].entries() ?? []).flatMap(([resource, row]) =>
      read(row, { direction, resource }),
    ),
  );
}

function ruleCounter(name: string, figure: keyof RuleTotals, help: string): Family<Observed> {
  const read = ({ totals }: Observed): Sample[] =>
    (totals?.rules.entries() ?? []).map(([rule, row]) => ({
      labels: { rule },
      value: row[figure],
    }));
  return { name, type: 'counter', help, read };
}

/** Where there are too many, those that are not closed keep their names. */
function openBreakers({ breakers }: Observed): Sample[] {
  const samples = new Map<string, Sample>();
  for (const value of [1, 0]) {
    for (const { rule, resource, state } of breakers) {
      if (Number(state !== 'closed') !== value) continue;
      let labels = { rule: labelOf(rule), resource: labelOf(resource) };
      if (samples.size >= MAX_BREAKERS && !samples.has(JSON.stringify(labels))) {
        labels = { rule: OVERFLOW_RESOURCE, resource: OVERFLOW_RESOURCE };
      }
      const key = JSON.stringify(labels);
      samples.set(key, { labels, value: value + (samples.get(key)?.value ?? 0) });
    }
  }
  return [...samples.values()];
}

export const SHARED_FAMILIES: readonly Family<Observed>[] = [
  {
    name: 'requests_total',
    type: 'counter',
    help: 'Calls that were admitted or refused.',
    read: (source) =>
      byResource(source, (row, labels) =>
        (['admitted', 'refused'] as const).map((decision) => ({
          labels: { ...labels, decision },
          value: row[decision],
        })),
      ),
  },
  {
    name: 'errors_total',
    type: 'counter',
    help: 'Admitted calls that failed.',
    read: (source) => byResource(source, ({ errors }, labels) => [{ labels, value: errors }]),
  },
  {
    name: 'request_duration_seconds',
    type: 'histogram',
    help: 'How long admitted calls took.',
    read: (source) => [
      ...byResource(source, ({ latency }, labels) => latency?.samples(labels) ?? []),
      ...DIRECTIONS.flatMap(
        (direction) => source.totals?.latency[direction].samples({ direction }) ?? [],
      ),
    ],
  },
  ruleCounter('rule_refused_total', 'refused', 'Calls that a rule refused.'),
  ruleCounter('rule_shadowed_total', 'shadowed', 'Calls that a rule in shadow would have refused.'),
  ruleCounter('rule_without_store_total', 'withoutStore', 'Decisions made without the store.'),
  ruleCounter('rule_evicted_keys_total', 'evicted', 'Keys dropped before they had recovered.'),
  ruleCounter('rule_breaker_opened_total', 'opened', "Times that a rule's breakers opened."),
  {
    name: 'breakers_open',
    type: 'gauge',
    help: 'Instances on which a breaker is open or half-open.',
    read: openBreakers,
  },
  {
    name: 'degradation_level',
    type: 'gauge',
    help: 'The degradation level in force. 0 is normal.',
    read: ({ level }) => single(level),
  },
  {
    name: 'policy_revision',
    type: 'gauge',
    help: 'The revision of the policy.',
    read: ({ revision }) => single(revision),
  },
  {
    name: 'sla_p99_target_seconds',
    type: 'gauge',
    help: "The SLA's target for the P99 of inbound calls.",
    read: ({ terms }) => single(terms && durationMs(terms.p99) / 1_000),
  },
  {
    name: 'sla_availability_target_ratio',
    type: 'gauge',
    help: "The SLA's target for the share of inbound calls that neither fail nor get a 503.",
    read: ({ terms }) => single(terms && Number(shareRatio(terms.availability).toPrecision(9))),
  },
];
