import { Box, Table, Text, type MantineBreakpoint, type StyleProp } from '@mantine/core';
import type { ReactNode } from 'react';
import { useFiltered } from './filter-input';
import { usePaged } from './paged';
import { useSteadyOrder } from './steady-order';

export interface Column<T> {
  title: string;
  cell: (item: T) => ReactNode;
  /** Columns without one share what is left. */
  width?: StyleProp<number>;
  figure?: boolean;
  /** Narrower screens leave the column out. */
  from?: MantineBreakpoint;
}

interface Props<T> {
  items: readonly T[];
  columns: readonly Column<T>[];
  keyOf: (item: T) => string;
  /** What the URL's `filter` searches. */
  textOf: (item: T) => string;
}

const PAGE_SIZE = 25;

/** A filtered, paged table of changing data, in which no row or column moves under the pointer. */
export function LiveTable<T>({ items, columns, keyOf, textOf }: Props<T>): ReactNode {
  const steady = useSteadyOrder(items, keyOf);
  const { filter, found } = useFiltered(steady.items, textOf);
  const { rows, pager } = usePaged(found, PAGE_SIZE, filter);
  const placed = ({ figure, from }: Column<T>): object => ({
    ta: figure ? 'right' : undefined,
    visibleFrom: from,
    className: figure ? 'figure' : undefined,
    px: figure ? 'xs' : undefined,
  });
  return (
    <Box {...steady.region}>
      <Table layout="fixed" className="live-table">
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.title} w={column.width} {...placed(column)}>
                {column.title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((item) => (
            <Table.Tr key={keyOf(item)} h={48} opacity={steady.isGone(item) ? 0.4 : undefined}>
              {columns.map((column) => (
                <Table.Td key={column.title} py={0} {...placed(column)}>
                  {column.cell(item)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {found.length === 0 && (
        <Text c="dimmed" size="sm" ta="center" p="xl">
          Nothing matches “{filter}”.
        </Text>
      )}
      {pager}
    </Box>
  );
}
