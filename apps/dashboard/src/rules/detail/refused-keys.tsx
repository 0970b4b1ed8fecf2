import { Button, Table } from '@mantine/core';
import type { RuleMetrics } from '@spillway/contracts';
import { CircleCheck } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { EmptyState } from '../../layout/empty-state';
import { Section } from '../../layout/section';

interface Props {
  keys: RuleMetrics['topKeys'];
  /** What the counts are of. */
  counts: keyof typeof WORDS;
  /** The heading of the first column. */
  what: string;
  onPick?: (key: string) => void;
}

const WORDS = {
  refused: { title: 'Keys refused most', column: 'Refused', none: 'No key was refused' },
  shadowed: {
    title: 'Who would be refused',
    column: 'Would refuse',
    none: 'Nobody would have been refused',
  },
  both: {
    title: 'Keys refused most, or spared by shadow mode',
    column: 'Refused or spared',
    none: 'No key was refused',
  },
};

export function RefusedKeys({ keys, counts, what, onPick }: Props): ReactElement {
  const { title, column, none } = WORDS[counts];
  // The list stands still while it is pointed at.
  const [held, setHeld] = useState<Props['keys']>();
  const shown = held ?? keys;
  return (
    <Section flush title={title} description="In this range, up to the last 15 minutes">
      <div
        onPointerEnter={() => setHeld(keys.length > 0 ? keys : undefined)}
        onPointerLeave={() => setHeld(undefined)}
      >
        {shown.length === 0 ? (
          <EmptyState icon={CircleCheck} title={none} />
        ) : (
          <Table>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>{what}</Table.Th>
                <Table.Th ta="right">{column}</Table.Th>
                {onPick && <Table.Th w={110} aria-label="Actions" />}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {shown.map(({ key, refused }) => (
                <Table.Tr key={key}>
                  <Table.Td ff="monospace" style={{ overflowWrap: 'anywhere' }}>
                    {key}
                  </Table.Td>
                  <Table.Td ta="right">{refused.toLocaleString('en')}</Table.Td>
                  {onPick && (
                    <Table.Td ta="right">
                      <Button
                        variant="subtle"
                        size="compact-xs"
                        aria-label={`Look up ${key}`}
                        onClick={() => onPick(key)}
                      >
                        Look up
                      </Button>
                    </Table.Td>
                  )}
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        )}
      </div>
    </Section>
  );
}
