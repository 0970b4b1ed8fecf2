import { Badge, Table } from '@mantine/core';
import type { ReactNode } from 'react';
import { byName } from '../fleet/health';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { useInForce } from '../live/in-force';
import { DEGRADED_COLOR } from './active';
import { featureAt } from './describe';

export function Features({ level }: { level: number }): ReactNode {
  const { policy } = useInForce();
  const { rows, pager } = usePaged(Object.keys(policy.features ?? {}).sort(byName), 25);
  if (rows.length === 0) return null;
  return (
    <Section flush title="Features" description="What spillway.feature() answers">
      <Table layout="fixed" style={{ overflowWrap: 'anywhere' }}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={{ sm: '22%' }}>Feature</Table.Th>
            <Table.Th>Now</Table.Th>
            <Table.Th visibleFrom="sm">At level 0</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((name) => {
            const [now, normal] = [level, 0].map((at) => featureAt(name, policy, at));
            return (
              <Table.Tr key={name}>
                <Table.Td fw={550}>{name}</Table.Td>
                <Table.Td>
                  {now}{' '}
                  {now !== normal && (
                    <Badge component="span" size="sm" ml={4} color={DEGRADED_COLOR}>
                      Degraded
                    </Badge>
                  )}
                </Table.Td>
                <Table.Td c="dimmed" visibleFrom="sm">
                  {normal}
                </Table.Td>
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
      {pager}
    </Section>
  );
}
