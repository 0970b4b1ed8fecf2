import { Table, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { byName } from '../fleet/health';
import { Dialog } from '../layout/dialog';
import { NextProbe, StateBadge } from './breaker-state';
import type { Tile } from './tiles';

export function InstancesDialog({ tile, onClose }: { tile: Tile; onClose: () => void }): ReactNode {
  const { open, halfOpen, closed, instances } = tile;
  return (
    <Dialog onClose={onClose} size="xl" title={`${tile.resource} by instance`}>
      <Text size="sm" c="dimmed" mb="xs">
        {open} open, {halfOpen} half-open, {closed} closed.
        {instances.length < open + halfOpen + closed &&
          ` The ${instances.length} worst are listed.`}
      </Text>
      <Table.ScrollContainer minWidth={620}>
        <Table layout="fixed">
          <Table.Thead>
            <Table.Tr>
              <Table.Th w={150}>Instance</Table.Th>
              <Table.Th w={135}>State</Table.Th>
              <Table.Th>Cause</Table.Th>
              <Table.Th w={145}>Next probe</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {instances
              .toSorted((a, b) => byName(a.name, b.name))
              .map((instance) => (
                <Table.Tr key={instance.id}>
                  <Table.Td style={{ overflowWrap: 'anywhere' }}>{instance.name}</Table.Td>
                  <Table.Td>
                    <StateBadge state={instance.state} held={instance.held} />
                  </Table.Td>
                  <Table.Td>{instance.cause}</Table.Td>
                  <Table.Td>
                    <NextProbe {...instance} />
                  </Table.Td>
                </Table.Tr>
              ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Dialog>
  );
}
