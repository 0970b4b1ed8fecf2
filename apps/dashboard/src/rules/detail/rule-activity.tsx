import { SimpleGrid } from '@mantine/core';
import type { Rule, RuleMetrics, ServiceStatus } from '@spillway/contracts';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactElement } from 'react';
import { call, servicePath } from '../../api/client';
import { COLORS } from '../../charts/colors';
import type { Series } from '../../charts/series';
import { TimeChart } from '../../charts/time-chart';
import { useRuleNow } from '../../live/in-force';
import { formatCount } from '../../format/figures';
import { Loaded } from '../../layout/loaded';
import { Section } from '../../layout/section';
import { useRefetchWhenLive, useServiceStatus } from '../../live/watch';
import { RangePicker, useRange } from '../../service/range';
import { useChangeMarks } from '../../service/traffic';
import { useService } from '../../shell/scope';
import { fleetLimit, isLimit, movedLimit } from '../allowance';
import { rulePath } from '../change/save';
import { KeyLookup } from './key-lookup';
import { RefusedKeys } from './refused-keys';

const DECISIONS: Series[] = [
  { key: 'passed', label: 'Passed', color: COLORS.admitted, kind: 'area' },
  { key: 'refused', label: 'Refused', color: COLORS.refused, kind: 'area' },
];
/** These are drawn only when they have happened. */
const RARE_DECISIONS = [
  { key: 'shadowed', label: 'Would refuse', color: COLORS.p99, kind: 'line' },
  {
    key: 'withoutStore',
    label: 'Without the store',
    color: COLORS.errors,
    kind: 'line',
    dashed: true,
  },
] as const;
const HELD: Series[] = [{ key: 'held', label: 'In flight', color: COLORS.admitted, kind: 'area' }];
const MOVING: Series = { key: 'limit', label: 'Limit', color: COLORS.limit, kind: 'line' };

interface ChartsProps {
  rule: Rule;
  metrics: RuleMetrics;
  range: string;
  status: ServiceStatus;
}

function Charts({ rule, metrics, range, status }: ChartsProps): ReactElement {
  const value = fleetLimit(useRuleNow(rule), status.instances);
  const marks = useChangeMarks(range, status);
  const moves = metrics.points.some((point) => point.limit !== undefined);
  const label = rule.kind === 'rate' && (rule.adapt ?? rule.warmUp) ? 'Ceiling' : 'Limit now';
  const limit =
    value === undefined ? undefined : { value, label: `${label} ${formatCount(value)}` };
  const points = metrics.points.map(({ atMs, seconds, held, limit, ...counts }) => ({
    atMs,
    held,
    limit: movedLimit(rule, limit) ?? limit,
    ...Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, count / seconds])),
  }));
  const rare = RARE_DECISIONS.filter(({ key }) => metrics.points.some((point) => point[key] > 0));
  const shared = { span: metrics, points, marks, format: formatCount };
  const holdsSlots = rule.kind === 'concurrency';
  // One key's limit does not belong on the axis of all keys' traffic.
  const apart = moves && rule.kind === 'rate' && Boolean(rule.by?.length) && rule.per;
  const moving = moves && !apart ? [MOVING] : [];
  return (
    <SimpleGrid cols={{ base: 1, md: holdsSlots || apart ? 2 : 1 }}>
      {apart && (
        <TimeChart
          {...shared}
          label="Limit of a key"
          series={[{ ...MOVING, label: `Limit of a key, in ${apart}` }]}
        />
      )}
      {holdsSlots && (
        <TimeChart
          {...shared}
          label="Calls in flight"
          series={[...HELD, ...moving]}
          limit={limit}
        />
      )}
      <TimeChart
        {...shared}
        label="Decisions a second"
        series={[...DECISIONS, ...rare, ...(holdsSlots ? [] : moving)]}
        limit={holdsSlots ? undefined : limit}
      />
    </SimpleGrid>
  );
}

export function RuleActivity({ rule }: { rule: Rule }): ReactElement {
  const path = servicePath(useService()) + rulePath(rule.name);
  const range = useRange();
  const status = useServiceStatus();
  const [picked, setPicked] = useState<{ key: string; times: number }>();
  const query = useQuery({
    queryKey: ['rule-metrics', path, range],
    queryFn: ({ signal }) => call<RuleMetrics>(`${path}/metrics`, { query: { range }, signal }),
    placeholderData: keepPreviousData,
  });
  useRefetchWhenLive(query, query.data?.stepMs);
  const keyed = isLimit(rule) && Boolean(rule.by?.length);
  const happened = (key: 'refused' | 'shadowed'): boolean =>
    query.data?.points.some((point) => point[key] > 0) ?? false;
  const shadows = useRuleNow(rule).mode === 'shadow' || happened('shadowed');
  const counts = !shadows ? 'refused' : keyed && happened('refused') ? 'both' : 'shadowed';
  const shared = isLimit(rule) && rule.scope === 'cluster';
  return (
    <>
      <Section
        title="Traffic"
        description={`${rule.kind === 'concurrency' ? 'Calls in flight, and decisions' : 'Decisions'} a second across the fleet${keyed ? ', for all keys together' : ''}`}
        actions={<RangePicker />}
      >
        <Loaded query={query}>
          {(metrics) =>
            status && <Charts rule={rule} metrics={metrics} range={range} status={status} />
          }
        </Loaded>
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
        {shared && (
          <KeyLookup key={picked?.times} rule={rule} path={path} pickedKey={picked?.key} />
        )}
        {(keyed || shadows) && query.data && (
          <RefusedKeys
            keys={query.data.topKeys}
            counts={counts}
            what={keyed ? 'Key' : 'Resource and client'}
            onPick={
              shared && keyed
                ? (key) => setPicked({ key, times: (picked?.times ?? 0) + 1 })
                : undefined
            }
          />
        )}
      </SimpleGrid>
    </>
  );
}
