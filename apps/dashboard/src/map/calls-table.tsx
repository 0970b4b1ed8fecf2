import { Anchor, Badge, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { rateColumns } from '../fleet/rate-columns';
import { formatMs } from '../format/figures';
import { LiveTable, type Column } from '../layout/live-table';
import { STATES, type Call, type Place } from './state';

interface Props {
  places: ReadonlyMap<string, Place>;
  calls: readonly Call[];
  onFocus(id: string): void;
}

function StateBadge({ state }: Pick<Call, 'state'>): ReactNode {
  const { label, color, icon: Icon } = STATES[state];
  return (
    <Badge color={color} variant="light" h={22} leftSection={<Icon size={12} />}>
      {label}
    </Badge>
  );
}

export function CallsTable({ places, calls, onFocus }: Props): ReactNode {
  const link = (id: string): ReactNode => (
    <Anchor component="button" size="sm" fw={600} onClick={() => onFocus(id)}>
      {places.get(id)?.name ?? id}
    </Anchor>
  );
  const columns: Column<Call>[] = [
    {
      title: 'Call',
      cell: ({ from, to, resources, targetMs }) => (
        <>
          {link(from)} → {link(to)}
          <Text size="xs" c="dimmed" truncate>
            {resources.length > 0
              ? `${resources.join(', ')} · slow past ${formatMs(targetMs)}`
              : 'Known from the caller header alone'}
          </Text>
        </>
      ),
    },
    { title: 'State', width: 165, cell: ({ state }) => <StateBadge state={state} /> },
    ...rateColumns<Call>(({ rates }) => rates),
  ];
  return (
    <LiveTable
      items={calls}
      columns={columns}
      keyOf={({ key }) => key}
      textOf={({ key, resources }) => `${key} ${resources.join(' ')}`}
    />
  );
}
