import { SimpleGrid, Text } from '@mantine/core';
import type { ExperimentMetrics, MetricPoint, ServiceStatus } from '@spillway/contracts';
import { memo, type ReactNode } from 'react';
import type { Mark } from '../charts/series';
import { TimeChart } from '../charts/time-chart';
import { formatCount, formatMs, formatShare } from '../format/figures';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useServiceStatus } from '../live/watch';
import { RangePicker, useRange } from '../service/range';
import { useChangeMarks } from '../service/traffic';
import { GROUP_SERIES } from './groups';
import { useGroupMetrics } from './queries';

type Figure = (point: MetricPoint) => number | null;

const shareOf = (part: number, whole: number): number | null =>
  whole > 0 ? Math.min(1, part / whole) : null;

const CHARTS: [label: string, figure: Figure, format: (value: number) => string][] = [
  ['Requests a second', (at) => (at.admitted + at.refused) / at.seconds, formatCount],
  ['Errors', (at) => shareOf(at.errors, at.admitted), formatShare],
  ['Refusals', (at) => shareOf(at.refused, at.admitted + at.refused), formatShare],
  ['P99', (at) => at.p99Ms, formatMs],
];

const Charts = memo(function Charts(props: {
  metrics: ExperimentMetrics;
  marks: Mark[];
}): ReactNode {
  const { metrics, marks } = props;
  const treatments = new Map(metrics.treatment.map((point) => [point.atMs, point]));
  const pointsOf = (figure: Figure): { atMs: number }[] =>
    metrics.control.map((control) => {
      const treatment = treatments.get(control.atMs);
      const { atMs } = control;
      return { atMs, control: figure(control), treatment: treatment && figure(treatment) };
    });
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      {CHARTS.map(([label, figure, format]) => (
        <div key={label}>
          <Text size="sm" fw={600}>
            {label}
          </Text>
          <TimeChart
            label={`${label} by group`}
            span={metrics}
            points={pointsOf(figure)}
            series={GROUP_SERIES}
            format={format}
            marks={marks}
            height={150}
          />
        </div>
      ))}
    </SimpleGrid>
  );
});

function Marked(props: { name: string; range: string; status: ServiceStatus }): ReactNode {
  const marks = useChangeMarks(props.range, props.status);
  return (
    <Loaded query={useGroupMetrics(props.name, props.range)}>
      {(metrics) => <Charts metrics={metrics} marks={marks} />}
    </Loaded>
  );
}

export function GroupCharts({ name }: { name: string }): ReactNode {
  const range = useRange();
  const status = useServiceStatus();
  return (
    <Section title="Over time" actions={<RangePicker />}>
      {status && <Marked name={name} range={range} status={status} />}
    </Section>
  );
}
