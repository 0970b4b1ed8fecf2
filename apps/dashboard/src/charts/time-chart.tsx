import { Box, Center, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import {
  Area,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { AXIS, DIMMED } from './axis';
import { COLORS } from './colors';
import { PointTooltip, Readings, SeriesKey, valueOf, type Mark, type Series } from './series';
import { formatTick, timeTicks, withGaps, type Span } from './time-axis';

interface Props<P> {
  label: string;
  span: Span;
  points: readonly P[];
  series: readonly Series[];
  format: (value: number) => string;
  limit?: { value: number; label: string };
  marks?: readonly Mark[];
  height?: number;
}

/** A limit this many times the peak would flatten the traffic, so only the legend gives it. */
const MAX_HEADROOM = 5;

/** Series over time, under a legend that gives each one's latest figure. */
export function TimeChart<P extends { atMs: number }>(props: Props<P>): ReactNode {
  const { label, span, points, series, format, limit, height = 220 } = props;
  const data = withGaps(points, span.stepMs);
  const last = points.at(-1);
  const latest = last && span.toMs - last.atMs <= 3 * span.stepMs ? last : undefined;
  const peak = Math.max(0, ...points.flatMap((point) => series.map((s) => valueOf(point, s) ?? 0)));
  const lengthMs = span.toMs - span.fromMs;
  const marks = (props.marks ?? [])
    .filter(({ atMs }) => atMs >= span.fromMs && atMs <= span.toMs)
    .toSorted((a, b) => a.atMs - b.atMs);
  const nearMs = Math.max(span.stepMs, lengthMs / 100);
  // Each line costs a redraw, and the tooltip of one tells of its neighbours.
  const slotOf = (mark?: Mark): number => Math.floor((mark?.atMs ?? Infinity) / (lengthMs / 100));
  const drawn = marks.filter((mark, index) => slotOf(mark) !== slotOf(marks[index + 1]));

  /** A point between two gaps has no line to show it, so it gets a dot. */
  const loneDots = (one: Series): false | ((at: DotPosition) => ReactNode) => {
    const has = (index: number): boolean => valueOf(data[index], one) !== undefined;
    const shows = (index: number): boolean =>
      one === series[0] ? has(index) : Boolean(valueOf(data[index], one));
    const alone = (index: number): boolean => shows(index) && !has(index - 1) && !has(index + 1);
    if (!data.some((_, index) => alone(index))) return false;
    return ({ cx, cy, index }) =>
      alone(index) && <circle key={index} cx={cx} cy={cy} r={2} fill={one.color} />;
  };

  return (
    <Box component="figure" aria-label={label} m={0} pos="relative">
      <Group role="list" gap="md" mb={4} style={{ rowGap: 2 }}>
        <Readings point={latest} series={series} format={format} />
        {limit && (
          <SeriesKey
            series={{ label: limit.label, color: COLORS.limit, kind: 'line', dashed: true }}
          />
        )}
      </Group>
      <ComposedChart
        responsive
        data={data}
        style={{ width: '100%', height }}
        margin={{ top: 18, right: 8, bottom: 0, left: 0 }}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="atMs"
          type="number"
          domain={[span.fromMs, span.toMs]}
          allowDataOverflow
          ticks={timeTicks(span)}
          tickFormatter={(atMs: number) => formatTick(atMs, span)}
          height={22}
        />
        <YAxis
          {...AXIS}
          width={54}
          niceTicks="snap125"
          tickFormatter={(value) => format(value).replace(' ', '\u00a0')}
        />
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: DIMMED }}
          content={({ active, label: at }) =>
            active &&
            typeof at === 'number' && (
              <PointTooltip
                atMs={at}
                point={points.find(({ atMs }) => atMs === at)}
                series={series}
                format={format}
                marks={marks.filter(({ atMs }) => Math.abs(atMs - at) <= nearMs)}
              />
            )
          }
        />
        {series.map((one, index) => {
          const shared = {
            dataKey: one.key,
            name: one.label,
            stroke: one.color,
            dot: loneDots(one),
            isAnimationActive: false,
          };
          // A stacked area has no outline: at zero, that would paint over the area below it.
          return one.kind === 'area' ? (
            <Area
              key={one.key}
              {...shared}
              stackId="areas"
              fill={one.color}
              fillOpacity={index === 0 ? 0.16 : 0.6}
              strokeWidth={index === 0 ? 2 : 0}
            />
          ) : (
            <Line
              key={one.key}
              {...shared}
              strokeWidth={2}
              strokeDasharray={one.dashed ? '4 2' : undefined}
            />
          );
        })}
        {limit && (
          <ReferenceLine
            y={limit.value}
            stroke={COLORS.limit}
            strokeDasharray="6 4"
            ifOverflow={limit.value <= MAX_HEADROOM * peak ? 'extendDomain' : 'discard'}
          />
        )}
        {drawn.map((mark, index) => {
          const crowded = (drawn[index + 1]?.atMs ?? Infinity) - mark.atMs < lengthMs / 12;
          const dx = span.toMs - mark.atMs < lengthMs / 25 ? -3 * mark.label.length : 0;
          const text = {
            value: mark.label,
            dx,
            position: 'top',
            fontSize: 11,
            fill: DIMMED,
          } as const;
          return (
            <ReferenceLine
              key={index}
              x={mark.atMs}
              stroke={DIMMED}
              strokeDasharray="2 3"
              label={crowded ? undefined : text}
            />
          );
        })}
      </ComposedChart>
      {points.length === 0 && (
        <Center pos="absolute" inset={0}>
          <Text size="sm" c="dimmed" bg="var(--mantine-color-body)" p="xs">
            Nothing was reported in this range
          </Text>
        </Center>
      )}
    </Box>
  );
}

interface DotPosition {
  cx?: number;
  cy?: number;
  index: number;
}
