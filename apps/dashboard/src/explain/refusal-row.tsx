import { Table, Text } from '@mantine/core';
import type { LoggedRefusal } from '@spillway/contracts';
import type { ReactElement } from 'react';
import { formatDateTime } from '../format/time';
import { RevisionLink } from '../history/revision-link';
import { useService } from '../shell/scope';

export function RefusalRow({ refusal }: { refusal: LoggedRefusal }): ReactElement {
  const params = useService();
  const { firstMs, count, key, rule, reason, revision, resource, instance } = refusal;
  const where = refusal.otherInstances ? `${instance} and others` : instance;
  return (
    <Table.Tr style={{ overflowWrap: 'anywhere', verticalAlign: 'baseline' }}>
      <Table.Td c="dimmed" visibleFrom="sm" style={{ whiteSpace: 'nowrap' }}>
        {formatDateTime(firstMs)}
      </Table.Td>
      <Table.Td>
        <Text size="sm" ff={key ? 'monospace' : undefined} c={key ? undefined : 'dimmed'}>
          {key || 'No key'}
        </Text>
        <Text size="xs" c="dimmed">
          {resource}
        </Text>
        <Text size="xs" c="dimmed" hiddenFrom="sm">
          {formatDateTime(firstMs)} on {where}
        </Text>
      </Table.Td>
      <Table.Td miw={110}>
        {rule}
        <Text size="xs" c="dimmed">
          {reason} · <RevisionLink of={params} revision={revision} />
        </Text>
      </Table.Td>
      <Table.Td visibleFrom="sm">{where}</Table.Td>
      <Table.Td ta="right" style={{ whiteSpace: 'nowrap' }}>
        {count.toLocaleString('en')}
      </Table.Td>
    </Table.Tr>
  );
}
