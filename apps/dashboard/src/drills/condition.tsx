import { SimpleGrid, Stack, Table, Text } from '@mantine/core';
import { durationMs, shareRatio, STEADY_WINDOW } from '@spillway/contracts';
import type { DrillReport, SteadyFigures } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { COLORS } from '../charts/colors';
import { TimeChart } from '../charts/time-chart';
import { formatMs, NO_FIGURE } from '../format/figures';
import { Section } from '../layout/section';
import { describeSteady } from './looks';

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 2 });

/** Finer than elsewhere, since 99.96% must not read as 100%. */
const formatPercent = (share: number | null | undefined): string =>
  share == null ? NO_FIGURE : percent.format(share);

const SHARE = { format: formatPercent, read: shareRatio };
const FIGURES = [
  { key: 'availability', term: 'availability', label: 'Availability', color: COLORS.p50, ...SHARE },
  { key: 'errorRate', term: 'errorRate', label: 'Error rate', color: COLORS.errors, ...SHARE },
  {
    key: 'p99Ms',
    term: 'p99',
    label: 'P99',
    color: COLORS.p99,
    format: formatMs,
    read: durationMs,
  },
] as const satisfies readonly ({ key: keyof SteadyFigures } & Record<string, unknown>)[];

const PHASES = [
  ['before', 'Before'],
  ['during', 'During'],
  ['after', 'After'],
] as const;

function Phases({ report }: { report: DrillReport }): ReactNode {
  const rows = [
    ...FIGURES,
    { key: 'calls', label: 'Calls', format: (n?: number | null) => n?.toLocaleString('en') },
  ] as const;
  return (
    <Table aria-label="Before, during and after" horizontalSpacing={6} maw={560}>
      <Table.Thead>
        <Table.Tr>
          <Table.Td />
          {PHASES.map(([phase, title]) => (
            <Table.Th key={phase} ta="right">
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map(({ key, label, format }) => (
          <Table.Tr key={key}>
            <Table.Th scope="row">{label}</Table.Th>
            {PHASES.map(([phase]) => (
              <Table.Td key={phase} ta="right" className="figure">
                {format(report[phase]?.[key]) ?? NO_FIGURE}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

/** The steady state before, during and after a drill: as figures, and against its limits. */
export function Condition({ report }: { report: DrillReport }): ReactNode {
  const { steady, points, startedAtMs, end, recoveryMs } = report;
  const endMs = end?.atMs ?? startedAtMs + durationMs(report.for);
  const span = {
    fromMs: points[0]?.atMs ?? startedAtMs,
    toMs: Math.max(endMs, points.at(-1)?.atMs ?? 0),
    stepMs: 1_000,
  };
  const marks = [
    { atMs: startedAtMs, label: 'start' },
    { atMs: endMs, label: 'end' },
    ...(recoveryMs ? [{ atMs: endMs + recoveryMs, label: 'recovered' }] : []),
  ];
  const stated = FIGURES.filter(({ term }) => steady[term]);
  return (
    <Section title="Steady state" description={describeSteady(steady)}>
      <Stack>
        <Phases report={report} />
        <SimpleGrid cols={{ base: 1, md: stated.length }}>
          {stated.map(({ key, term, label, color, format, read }) => (
            <TimeChart
              key={key}
              label={`${label} around the drill`}
              span={span}
              points={points}
              series={[{ key, label, color, kind: 'line' }]}
              format={format}
              limit={{ value: read(steady[term]!), label: `Limit ${steady[term]}` }}
              marks={marks}
              height={170}
            />
          ))}
        </SimpleGrid>
        <Text size="xs" c="dimmed">
          Each point covers the {steady.window ?? STEADY_WINDOW} before it, so a line follows a
          change by up to that long.
        </Text>
      </Stack>
    </Section>
  );
}
