import { Box, Center, Group, Text } from '@mantine/core';
import type { Comparison } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { Area, AreaChart, CartesianGrid, XAxis, YAxis } from 'recharts';
import { AXIS } from '../charts/axis';
import { SeriesKey } from '../charts/series';
import { formatMs, formatShare } from '../format/figures';
import { GROUP_SERIES } from './groups';

const HEIGHT = 280;

/** Latency runs along a logarithmic axis. */
export function DistributionChart({ bars }: { bars: Comparison['distribution'] }): ReactNode {
  if (bars.length === 0) {
    return (
      <Center h={HEIGHT}>
        <Text size="sm" c="dimmed">
          No calls have been compared yet
        </Text>
      </Center>
    );
  }
  return (
    <Box component="figure" aria-label="Latency by group" m={0}>
      <Group role="list" gap="md" mb={4}>
        {GROUP_SERIES.map((series) => (
          <SeriesKey key={series.key} series={series} />
        ))}
      </Group>
      <AreaChart
        responsive
        data={bars}
        style={{ width: '100%', height: HEIGHT }}
        margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="ms"
          height={22}
          minTickGap={20}
          tickFormatter={(ms: number) => formatMs(Number(ms.toPrecision(2)))}
        />
        <YAxis {...AXIS} width={40} niceTicks="snap125" tickFormatter={formatShare} />
        {GROUP_SERIES.map((series) => (
          <Area
            key={series.key}
            type="step"
            dataKey={series.key}
            stroke={series.color}
            strokeWidth={2}
            strokeDasharray={'dashed' in series ? '4 2' : undefined}
            fill={series.color}
            fillOpacity={0.12}
            dot={bars.length === 1}
            isAnimationActive={false}
          />
        ))}
      </AreaChart>
    </Box>
  );
}
