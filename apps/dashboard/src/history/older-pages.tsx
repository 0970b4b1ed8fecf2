import { Button, Group } from '@mantine/core';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactElement } from 'react';
import { call, type CallOptions } from '../api/client';
import { useSearchParams } from '../shell/search-params';

const PAGE_SIZE = 25;

interface Page<T> {
  items: T[];
  next: number | null;
}

/**
 * One page of a list that runs from newest to oldest. Its place is `before` in the URL. It is
 * fetched again whenever `key` changes, which must cover whatever `filters` reads.
 */
export function useOlderPages<T>(
  path: string,
  key: readonly unknown[],
  filters?: () => CallOptions['query'],
): { query: UseQueryResult<Page<T>>; pager: ReactElement | null } {
  const [{ before }, setSearch] = useSearchParams<'before'>();
  const query = useQuery({
    queryKey: ['pages', path, before, ...key],
    queryFn: ({ signal }) =>
      call<Page<T>>(path, { query: { ...filters?.(), before, limit: PAGE_SIZE }, signal }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const next = query.data?.next;
  if (!before && !next) return { query, pager: null };
  const pager = (
    <Group justify="center" gap="xs" p="sm">
      <Button
        variant="default"
        size="xs"
        leftSection={<ChevronLeft size={14} />}
        disabled={!before}
        onClick={() => setSearch({ before: undefined })}
      >
        Newest
      </Button>
      <Button
        variant="default"
        size="xs"
        rightSection={<ChevronRight size={14} />}
        disabled={!next}
        onClick={() => setSearch({ before: String(next) })}
      >
        Older
      </Button>
    </Group>
  );
  return { query, pager };
}
