import { Group, Pagination, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';

/** One page of a list, and its controls. A change of `filter` goes back to the first page. */
export function usePaged<T>(
  list: readonly T[],
  size: number,
  filter = '',
): { rows: T[]; pager: ReactNode } {
  const [chosen, choose] = useState({ page: 1, filter });
  const pages = Math.ceil(list.length / size);
  const page = chosen.filter === filter ? Math.max(1, Math.min(chosen.page, pages)) : 1;
  const start = (page - 1) * size;
  const rows = list.slice(start, start + size);
  const pager = pages > 1 && (
    <Group justify="space-between" px="md" py="sm">
      <Text size="xs" c="dimmed">
        {start + 1}–{start + rows.length} of {list.length.toLocaleString('en')}
      </Text>
      <Pagination
        size="sm"
        total={pages}
        value={page}
        onChange={(next) => choose({ page: next, filter })}
        getControlProps={(control) => ({ 'aria-label': `${control} page` })}
      />
    </Group>
  );
  return { rows, pager };
}
