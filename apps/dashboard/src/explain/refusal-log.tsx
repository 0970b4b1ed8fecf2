import { Alert, Button, Group, Table, TextInput } from '@mantine/core';
import type { RefusalPage } from '@spillway/contracts';
import { useInfiniteQuery } from '@tanstack/react-query';
import { SearchCheck } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { call, servicePath } from '../api/client';
import { plural } from '../format/figures';
import { EmptyState } from '../layout/empty-state';
import type { Fields } from '../layout/form';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { RefusalRow } from './refusal-row';

const timeMs = (local: string | undefined): number | undefined =>
  Math.max(0, Date.parse(local ?? '')) || undefined;

/** The key stays out of the URL, since it may be a credential. */
export function RefusalLog(): ReactElement {
  const path = `${servicePath(useService())}/refusals/search`;
  const [{ rule, from, to }, setParams] = useSearchParams<'rule' | 'from' | 'to'>();
  const [{ key, round }, setAsked] = useState({ key: '', round: 0 });
  const search = { key, rule, fromMs: timeMs(from), toMs: timeMs(to) };
  const query = useInfiniteQuery({
    queryKey: ['refusals', path, search, round],
    queryFn: ({ pageParam: before, signal }) =>
      call<RefusalPage>(path, { method: 'POST', body: { ...search, before, limit: 25 }, signal }),
    initialPageParam: undefined as [number, number] | undefined,
    getNextPageParam: ({ next }) => next,
    gcTime: 0,
  });
  const submit = ({ key = '', rule, from, to }: Fields): void => {
    setAsked({ key: key.trim(), round: round + 1 });
    const given = { rule: rule?.trim() || undefined, from: from || undefined, to: to || undefined };
    setParams(given, { replace: true });
  };
  return (
    <Section
      flush
      title="Refusal log"
      description="The last seven days: a row for each key, rule and minute"
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(Object.fromEntries(new FormData(event.currentTarget)) as Fields);
        }}
      >
        <Group gap="sm" align="flex-end" px="md" pb="md">
          <TextInput
            name="key"
            label="Key"
            placeholder="A user, address or API key"
            autoComplete="off"
            flex="3 1 200px"
          />
          <TextInput
            name="rule"
            label="Rule"
            placeholder="Any"
            defaultValue={rule}
            flex="2 1 120px"
          />
          <TextInput
            name="from"
            label="From"
            type="datetime-local"
            defaultValue={from}
            flex="1 1 190px"
          />
          <TextInput
            name="to"
            label="To"
            type="datetime-local"
            defaultValue={to}
            flex="1 1 190px"
          />
          <Button type="submit" variant="light">
            Search
          </Button>
        </Group>
      </form>
      <Loaded query={query}>
        {({ pages }) => {
          const items = pages.flatMap((page) => page.items);
          const { dropped } = pages[0]!;
          return (
            <>
              {dropped > 0 && (
                <Alert role="note" color="yellow" mx="md" mb="md" p="xs">
                  The log had no room for {plural(dropped, 'refusal')} in this span, so a key that
                  is not listed may still have been refused.
                </Alert>
              )}
              {items.length === 0 ? (
                <EmptyState icon={SearchCheck} title="No refusal on record">
                  A refusal shows here within a few seconds. Try another key or a longer span.
                </EmptyState>
              ) : (
                <Table>
                  <Table.Thead>
                    <Table.Tr>
                      <Table.Th visibleFrom="sm">First</Table.Th>
                      <Table.Th>Key</Table.Th>
                      <Table.Th>Rule</Table.Th>
                      <Table.Th visibleFrom="sm">Instance</Table.Th>
                      <Table.Th ta="right">Refused</Table.Th>
                    </Table.Tr>
                  </Table.Thead>
                  <Table.Tbody>
                    {items.map((refusal) => (
                      <RefusalRow key={refusal.id} refusal={refusal} />
                    ))}
                  </Table.Tbody>
                </Table>
              )}
              {query.hasNextPage && (
                <Button
                  m="md"
                  variant="default"
                  size="xs"
                  loading={query.isFetchingNextPage}
                  onClick={() => void query.fetchNextPage()}
                >
                  Show older
                </Button>
              )}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
