import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { NO_FIGURE } from '../format/figures';
import { formatDateTime } from '../format/time';

export interface Series {
  key: string;
  label: string;
  color: string;
  /** Areas are stacked, the first at the bottom. */
  kind: 'area' | 'line';
  dashed?: boolean;
}

/** A change to draw on the time axis. `detail` shows in the tooltip. */
export interface Mark {
  atMs: number;
  label: string;
  detail?: string;
}

export function valueOf(point: object | undefined, { key }: Series): number | undefined {
  return (point as Record<string, number | null> | undefined)?.[key] ?? undefined;
}

/** A series' swatch, name and one of its figures. */
export function SeriesKey(props: { series: Omit<Series, 'key'>; figure?: string }): ReactNode {
  const { label, color, kind, dashed } = props.series;
  return (
    <Group gap={6} wrap="nowrap" role="listitem" aria-label={label}>
      <svg width={14} height={10} aria-hidden style={{ flex: 'none' }}>
        {kind === 'area' ? (
          <rect x={2} width={10} height={10} rx={3} fill={color} />
        ) : (
          <path d="M0 5h14" stroke={color} strokeWidth={2} strokeDasharray={dashed ? '4 2' : ''} />
        )}
      </svg>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      {props.figure && (
        <Text className="figure" size="xs" fw={600} miw={44}>
          {props.figure}
        </Text>
      )}
    </Group>
  );
}

interface ReadingProps {
  point: object | undefined;
  series: readonly Series[];
  format: (value: number) => string;
}

/** Each series with its figure at one point. */
export function Readings({ point, series, format }: ReadingProps): ReactNode {
  return series.map((one) => {
    const value = valueOf(point, one);
    return (
      <SeriesKey key={one.key} series={one} figure={value == null ? NO_FIGURE : format(value)} />
    );
  });
}

export function PointTooltip(props: ReadingProps & { atMs: number; marks: Mark[] }): ReactNode {
  return (
    <Paper withBorder shadow="md" p="xs" maw={280}>
      <Stack gap={4}>
        <Text size="xs" fw={600}>
          {formatDateTime(props.atMs)}
        </Text>
        <Readings {...props} />
        {props.marks.slice(0, 3).map((mark, index) => (
          <Text key={index} size="xs" lineClamp={3}>
            {mark.detail ?? mark.label}
          </Text>
        ))}
      </Stack>
    </Paper>
  );
}
