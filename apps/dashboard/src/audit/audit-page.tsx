import { Button, Group, Paper, Select, Table, Text } from '@mantine/core';
import { durationMs, type AuditEntry } from '@spillway/contracts';
import { RefreshCw, ScrollText } from 'lucide-react';
import type { ReactElement } from 'react';
import { RevisionLink } from '../history/revision-link';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Page } from '../layout/page';
import { useOlderPages } from '../history/older-pages';
import { useEnvironments } from '../shell/scope';
import { SearchBox } from './search-box';
import { useSearchParams } from '../shell/search-params';

const SPANS = [
  { value: '', label: 'Any time' },
  { value: '1h', label: 'Last hour' },
  { value: '1d', label: 'Last day' },
  { value: '7d', label: 'Last 7 days' },
  { value: '30d', label: 'Last 30 days' },
];

function Place({
  entry: { environment, service, revision },
}: {
  entry: AuditEntry;
}): ReactElement | null {
  if (!environment || !service) return environment ? <>{environment}</> : null;
  return (
    <RevisionLink of={{ environment, service }} revision={revision ?? undefined}>
      {environment} / {service}
      {revision !== null && ` #${revision}`}
    </RevisionLink>
  );
}

function EntryRow({ entry }: { entry: AuditEntry }): ReactElement {
  const { atMs, actor, summary, reason, action } = entry;
  return (
    <Table.Tr style={{ overflowWrap: 'anywhere', verticalAlign: 'baseline' }}>
      <Table.Td c="dimmed" style={{ whiteSpace: 'nowrap' }}>
        <Ago atMs={atMs} />
      </Table.Td>
      <Table.Td fw={550} visibleFrom="sm">
        {actor}
      </Table.Td>
      <Table.Td>
        {summary}
        {reason && (
          <Text size="xs" c="dimmed">
            “{reason}”
          </Text>
        )}
        <Text size="xs" c="dimmed" hiddenFrom="sm">
          by {actor}
          {entry.environment && ' in '}
          <Place entry={entry} />
        </Text>
      </Table.Td>
      <Table.Td visibleFrom="sm">
        <Place entry={entry} />
      </Table.Td>
      <Table.Td c="dimmed" ff="monospace" fz="xs" visibleFrom="xl">
        {action}
      </Table.Td>
    </Table.Tr>
  );
}

export function AuditPage(): ReactElement {
  const [{ search, environment, service, since }, setSearch] = useSearchParams<
    'search' | 'environment' | 'service' | 'since' | 'before'
  >();
  const { query, pager } = useOlderPages<AuditEntry>(
    '/audit',
    [search, environment, service, since],
    () => ({
      search,
      environment,
      service: service?.trim() || undefined,
      sinceMs: Date.now() - durationMs(since ?? '') || undefined,
    }),
  );
  const filter = (name: string) => (value?: string | null) =>
    setSearch({ [name]: value || undefined, before: undefined }, { replace: true });
  const names = new Set([
    ...useEnvironments().map(({ name }) => name),
    ...(environment ? [environment] : []),
  ]);
  const filtered = Boolean(search || environment || service || since);
  return (
    <Page
      title="Audit log"
      description="Who changed what, when and why."
      actions={
        <Button
          variant="default"
          leftSection={<RefreshCw size={16} />}
          loading={query.isRefetching && !query.isPlaceholderData}
          onClick={() => query.refetch()}
        >
          Refresh
        </Button>
      }
    >
      <Paper withBorder style={{ overflow: 'clip' }}>
        <Group p="md" pb="xs" gap="xs">
          <SearchBox
            label="Search people, actions and reasons"
            value={search}
            onChange={filter('search')}
          />
          <Select
            aria-label="Filter by environment"
            flex="1 1 170px"
            data={[{ value: '', label: 'All environments' }, ...names]}
            value={environment ?? ''}
            onChange={filter('environment')}
          />
          <SearchBox narrow label="Service name" value={service} onChange={filter('service')} />
          <Select
            aria-label="Filter by time"
            flex="1 1 140px"
            data={SPANS}
            value={since ?? ''}
            onChange={filter('since')}
          />
        </Group>
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyState
                icon={ScrollText}
                title={filtered ? 'No entry fits these filters' : 'Nothing has happened yet'}
              >
                {filtered
                  ? 'A service’s name must be given in full.'
                  : 'Every change to a policy, a breaker, a user or a token is recorded here.'}
              </EmptyState>
            ) : (
              <Table>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th w={110}>When</Table.Th>
                    <Table.Th w={210} visibleFrom="sm">
                      Who
                    </Table.Th>
                    <Table.Th>What</Table.Th>
                    <Table.Th w={180} visibleFrom="sm">
                      Where
                    </Table.Th>
                    <Table.Th w={170} visibleFrom="xl">
                      Action
                    </Table.Th>
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {items.map((entry) => (
                    <EntryRow key={entry.id} entry={entry} />
                  ))}
                </Table.Tbody>
              </Table>
            )
          }
        </Loaded>
        {pager}
      </Paper>
    </Page>
  );
}
