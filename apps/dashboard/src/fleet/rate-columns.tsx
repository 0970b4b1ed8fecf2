import { Text } from '@mantine/core';
import type { Rates } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { formatCount, formatMs, formatShare } from '../format/figures';
import type { Column } from '../layout/live-table';
import { errorShare, isFailing } from './health';

function marked(figure: string, color: string | undefined): ReactNode {
  return (
    <Text span inherit c={color ?? 'dimmed'} fw={color && 600}>
      {figure}
    </Text>
  );
}

/** Stands in for the columns on a phone. */
export function RatesLine({ rates }: { rates: Rates | null }): ReactNode {
  if (!rates) return null;
  return (
    <Text size="xs" c="dimmed" hiddenFrom="xs" truncate>
      {formatCount(rates.admittedPerS)}/s
      {rates.refusedPerS > 0 && marked(` + ${formatCount(rates.refusedPerS)} refused`, 'orange')}
    </Text>
  );
}

/** The figures that the tables of services and of resources share. */
export function rateColumns<T>(ratesOf: (item: T) => Rates | null): Column<T>[] {
  const column = (
    title: string,
    from: Column<T>['from'],
    cell: (rates: Rates | null) => ReactNode,
  ): Column<T> => ({ title, from, width: 88, figure: true, cell: (item) => cell(ratesOf(item)) });
  return [
    column('Admitted/s', 'xs', (rates) => formatCount(rates?.admittedPerS)),
    column('Refused/s', 'xs', (rates) =>
      marked(formatCount(rates?.refusedPerS), rates?.refusedPerS ? 'orange' : undefined),
    ),
    column('Errors', 'sm', (rates) =>
      marked(
        formatShare(rates && errorShare(rates)),
        rates && isFailing(rates) ? 'red' : undefined,
      ),
    ),
    column('P50', 'lg', (rates) => formatMs(rates?.p50Ms)),
    column('P99', 'sm', (rates) => formatMs(rates?.p99Ms)),
  ];
}
