import { Table, Text } from '@mantine/core';
import { shareRatio, type Comparison, type Measure } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { formatCount, formatMs, formatShare, NO_FIGURE } from '../format/figures';
import { LookBadge, VERDICTS } from './badges';

type Format = (value: number) => string;

const formatPoints: Format = (share) => `${formatCount(100 * share)} pt`;

const MEASURES: Record<Measure['name'], [label: string, figure: Format, difference: Format]> = {
  errors: ['Errors', formatShare, formatPoints],
  refusals: ['Refusals', formatShare, formatPoints],
  p50: ['P50', formatMs, formatMs],
  p99: ['P99', formatMs, formatMs],
};

function signed(format: Format): Format {
  return (value) => ['−', '', '+'][Math.sign(value) + 1] + format(Math.abs(value));
}

function rangeOf({ low, high }: NonNullable<Measure['control']>, format: Format): string {
  if (low === null) return high === null ? '' : `at most ${format(high)}`;
  return high === null ? `at least ${format(low)}` : `${format(low)} to ${format(high)}`;
}

/** Always two lines high, so that rows stay put as intervals appear. */
function Figure({ value, note }: { value: string; note?: string }): ReactNode {
  return (
    <Table.Td>
      <Text className="figure" size="sm" fw={600}>
        {value}
      </Text>
      <Text className="figure" size="xs" c="dimmed">
        {note || '\u00a0'}
      </Text>
    </Table.Td>
  );
}

function Estimate({ of, format }: { of: Measure['control']; format: Format }): ReactNode {
  return of ? (
    <Figure value={format(of.value)} note={rangeOf(of, format)} />
  ) : (
    <Figure value={NO_FIGURE} />
  );
}

function MeasureRow({
  name,
  control,
  treatment,
  difference,
  tolerated,
  finding,
}: Measure): ReactNode {
  const [label, format, formatDifference] = MEASURES[name];
  return (
    <Table.Tr>
      <Table.Th scope="row">{label}</Table.Th>
      <Estimate of={control} format={format} />
      <Estimate of={treatment} format={format} />
      <Estimate of={difference} format={signed(formatDifference)} />
      <Table.Td>
        <LookBadge {...VERDICTS[finding]} />
        <Text size="xs" c="dimmed">
          Harm is over +{formatDifference(tolerated)}
        </Text>
      </Table.Td>
    </Table.Tr>
  );
}

/** Both groups side by side, each figure over its interval. */
export function GroupsTable({ comparison }: { comparison: Comparison }): ReactNode {
  const { experiment, state, control, treatment, measures } = comparison;
  const share = shareRatio(experiment.share);
  const groups = [
    { ...control, intended: 1 - share },
    { ...treatment, intended: share },
  ];
  const allPerS = (control.requestsPerS ?? 0) + (treatment.requestsPerS ?? 0);
  const now = (perS: number | null): number | null => (state === 'running' ? perS : null);
  return (
    <Table.ScrollContainer minWidth={700} type="native" tabIndex={0}>
      <Table layout="fixed" horizontalSpacing="sm" verticalSpacing={6}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={90}>Measure</Table.Th>
            {['Control', 'Treatment', 'Difference'].map((label) => (
              <Table.Th key={label}>{label}</Table.Th>
            ))}
            <Table.Th w={180}>Finding</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          <Table.Tr>
            <Table.Th scope="row">Share</Table.Th>
            {groups.map(({ requestsPerS, intended }, index) => (
              <Figure
                key={index}
                value={formatShare((now(requestsPerS) ?? NaN) / allPerS)}
                note={`${formatShare(intended)} intended`}
              />
            ))}
            <Table.Td colSpan={2} />
          </Table.Tr>
          <Table.Tr>
            <Table.Th scope="row">QPS</Table.Th>
            {groups.map(({ requestsPerS, requests }, index) => (
              <Figure
                key={index}
                value={formatCount(now(requestsPerS))}
                note={`${formatCount(requests)} compared`}
              />
            ))}
            <Table.Td colSpan={2} />
          </Table.Tr>
          {measures.map((measure) => (
            <MeasureRow key={measure.name} {...measure} />
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}
