import { Button, Skeleton, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { ErrorAlert } from './error-alert';

interface Props<T> {
  query: { data: T | undefined; error: Error | null; refetch(): unknown };
  children: (data: T) => ReactNode;
}

/** Shows a query's data. Data already on screen stays there when a refetch fails. */
export function Loaded<T>({ query, children }: Props<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (query.error) {
    return (
      <ErrorAlert error={query.error}>
        <Button display="block" mt="xs" size="xs" variant="default" onClick={() => query.refetch()}>
          Try again
        </Button>
      </ErrorAlert>
    );
  }
  return (
    <Stack role="status" aria-label="Loading" gap="sm" p="md">
      {['100%', '85%', '60%'].map((width) => (
        <Skeleton key={width} height={20} width={width} />
      ))}
    </Stack>
  );
}
