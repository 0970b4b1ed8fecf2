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

function noteOn({ resources, targetMs }: Call, callee: string | undefined): string {
  if (resources.length === 0) return 'Known from the caller header alone';
  const names = resources.join(', ');
  return `Slow past ${formatMs(targetMs)}${names === callee ? '' : ` · ${names}`}`;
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
      cell: (call) => (
        <>
          {link(call.from)} → {link(call.to)}
          <Text size="xs" c="dimmed" truncate>
            {noteOn(call, places.get(call.to)?.name)}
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
