import { SimpleGrid } from '@mantine/core';
import type { Metrics } from '@spillway/contracts';
import { memo, type ReactNode } from 'react';
import { COLORS } from '../charts/colors';
import type { Mark, Series } from '../charts/series';
import { TimeChart } from '../charts/time-chart';
import { formatCount, formatMs, formatShare } from '../format/figures';
import { Stat } from '../layout/stat';

interface Props {
  metrics: Metrics;
  marks: Mark[];
}

const TRAFFIC: Series[] = [
  { key: 'admitted', label: 'Admitted', color: COLORS.admitted, kind: 'area' },
  { key: 'refused', label: 'Refused', color: COLORS.refused, kind: 'area' },
];
const LATENCY: Series[] = [
  { key: 'p50Ms', label: 'P50', color: COLORS.p50, kind: 'line', dashed: true },
  { key: 'p99Ms', label: 'P99', color: COLORS.p99, kind: 'line' },
];
const ERRORS: Series[] = [{ key: 'errors', label: 'Errors', color: COLORS.errors, kind: 'area' }];

const formatRate = (perS: number): string => `${formatCount(perS)}/s`;

function perSecond({ points }: Metrics): ({ atMs: number } & Record<string, number>)[] {
  return points.map(({ atMs, seconds, admitted, refused, errors }) => ({
    atMs,
    admitted: admitted / seconds,
    refused: refused / seconds,
    errors: errors / seconds,
  }));
}

export function RangeTotals({ metrics }: Pick<Props, 'metrics'>): ReactNode {
  const { admitted, refused, errors, p50Ms, p99Ms } = metrics.summary;
  const count = (value: number): string => formatCount(metrics.points.length ? value : null);
  const share = (part: number, whole: number): string | undefined =>
    part > 0 ? formatShare(Math.min(1, part / whole)) : undefined;
  return (
    <SimpleGrid cols={{ base: 3, xs: 5 }} spacing="xs" mb="md">
      <Stat label="Admitted" value={count(admitted)} />
      <Stat label="Refused" value={count(refused)} note={share(refused, admitted + refused)} />
      <Stat label="Errors" value={count(errors)} note={share(errors, admitted)} />
      <Stat label="P50" value={formatMs(p50Ms)} />
      <Stat label="P99" value={formatMs(p99Ms)} />
    </SimpleGrid>
  );
}

// The charts are memoised: the page renders twice a second, and their data changes once.
export const TrafficChart = memo(function TrafficChart(
  props: Props & { limitRule?: string; limitPerS?: number },
): ReactNode {
  const { metrics, marks, limitRule, limitPerS } = props;
  const limit =
    limitPerS === undefined
      ? undefined
      : { value: limitPerS, label: `Limit now ${formatRate(limitPerS)} (${limitRule})` };
  return (
    <TimeChart
      label="Requests a second"
      span={metrics}
      points={perSecond(metrics)}
      series={TRAFFIC}
      format={formatRate}
      limit={limit}
      marks={marks}
    />
  );
});

export const LatencyChart = memo(function LatencyChart({ metrics, marks }: Props): ReactNode {
  return (
    <TimeChart
      label="Latency"
      span={metrics}
      points={metrics.points}
      series={LATENCY}
      format={formatMs}
      marks={marks}
      height={150}
    />
  );
});

export const ErrorChart = memo(function ErrorChart({ metrics, marks }: Props): ReactNode {
  return (
    <TimeChart
      label="Errors a second"
      span={metrics}
      points={perSecond(metrics)}
      series={ERRORS}
      format={formatRate}
      marks={marks}
      height={150}
    />
  );
});
