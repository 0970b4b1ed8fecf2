import { Alert, Anchor, Button, Group, Table, Text, TextInput } from '@mantine/core';
import type { LoggedRefusal, RefusalPage } from '@spillway/contracts';
import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { SearchCheck } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { call, servicePath } from '../api/client';
import { plural } from '../format/figures';
import { formatDateTime } from '../format/time';
import { EmptyState } from '../layout/empty-state';
import type { Fields } from '../layout/form';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';

const timeMs = (local: string | undefined): number | undefined =>
  Math.max(0, Date.parse(local ?? '')) || undefined;

function RefusalRow({ refusal }: { refusal: LoggedRefusal }): ReactElement {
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
          {reason} ·{' '}
          <Anchor
            inherit
            underline="always"
            renderRoot={(root) => (
              <Link
                {...root}
                to="/env/$environment/services/$service/history"
                params={params}
                search={{ revision }}
              />
            )}
          >
            revision {revision}
          </Anchor>
        </Text>
      </Table.Td>
      <Table.Td visibleFrom="sm">{where}</Table.Td>
      <Table.Td ta="right" style={{ whiteSpace: 'nowrap' }}>
        {count.toLocaleString('en')}
      </Table.Td>
    </Table.Tr>
  );
}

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
