import { SegmentedControl } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParam } from '../shell/search-param';

const RANGES = ['1m', '5m', '15m', '1h', '24h', '7d', '30d'];
const DEFAULT_RANGE = '1m';

/** The span that a page's charts show. It is kept in the URL. */
export function useRange(): string {
  const [asked = ''] = useSearchParam('range');
  return RANGES.includes(asked) ? asked : DEFAULT_RANGE;
}

export function RangePicker(): ReactNode {
  const range = useRange();
  const [, setRange] = useSearchParam('range');
  return (
    <SegmentedControl
      size="xs"
      aria-label="Range"
      data={RANGES}
      value={range}
      onChange={setRange}
    />
  );
}
