import { Anchor, Badge, Table, Text } from '@mantine/core';
import type { RevisionSummary } from '@spillway/contracts';
import { History } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { servicePath } from '../api/client';
import { usePolicy } from '../api/policy';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useOlderPages } from './older-pages';
import { SavedNotice } from '../rules/change/saved-notice';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { RevertedTrialNotice } from '../trials/reverted-trial';
import { RevisionPanel } from './revision-panel';

export function HistoryPage(): ReactElement {
  const [search, setSearch] = useSearchParams<'revision'>();
  const latest = usePolicy().data;
  const { query, pager } = useOlderPages<RevisionSummary>(
    `${servicePath(useService())}/revisions`,
    [latest?.revision],
  );
  const [savedRevision, setSavedRevision] = useState<number>();
  const close = (): void => setSearch({ revision: undefined }, { replace: true });

  const row = ({ revision, summary, reason, author, atMs }: RevisionSummary): ReactElement => (
    <Table.Tr
      key={revision}
      style={{ cursor: 'pointer' }}
      onClick={() => setSearch({ revision: String(revision) })}
    >
      <Table.Td style={{ whiteSpace: 'nowrap' }}>
        <Anchor component="button" size="sm" fw={600} aria-label={`Revision ${revision}`}>
          #{revision}
        </Anchor>
        {revision === latest?.revision && (
          <Badge ml="xs" color="teal" visibleFrom="xs">
            Current
          </Badge>
        )}
      </Table.Td>
      <Table.Td style={{ overflowWrap: 'anywhere' }}>
        {summary}
        {reason && (
          <Text size="xs" c="dimmed">
            {reason}
          </Text>
        )}
        <Text size="xs" c="dimmed" hiddenFrom="sm">
          {author}, <Ago atMs={atMs} />
        </Text>
      </Table.Td>
      <Table.Td visibleFrom="sm">{author}</Table.Td>
      <Table.Td c="dimmed" visibleFrom="sm" style={{ whiteSpace: 'nowrap' }}>
        <Ago atMs={atMs} />
      </Table.Td>
    </Table.Tr>
  );

  return (
    <Section
      flush
      title="History"
      description="Each save is a revision. Open one to see its diff or restore it."
    >
      {latest && (
        <RevertedTrialNotice
          latest={latest}
          onSaved={({ changed, revision }) => changed && setSavedRevision(revision)}
        />
      )}
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={History} title="No revisions">
              The first rule that is saved starts this service’s history.
            </EmptyState>
          ) : (
            <Table>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={{ xs: 150 }}>Revision</Table.Th>
                  <Table.Th>Change</Table.Th>
                  <Table.Th visibleFrom="sm">By</Table.Th>
                  <Table.Th w={110} visibleFrom="sm">
                    When
                  </Table.Th>
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>{items.map(row)}</Table.Tbody>
            </Table>
          )
        }
      </Loaded>
      {pager}
      {search.revision && latest && (
        <RevisionPanel
          key={search.revision}
          revision={Number(search.revision)}
          latest={latest}
          onClose={close}
          onRestored={({ changed, revision }) => {
            if (changed) setSavedRevision(revision);
            close();
          }}
        />
      )}
      {savedRevision && (
        <SavedNotice
          key={savedRevision}
          revision={savedRevision}
          onClose={() => setSavedRevision(undefined)}
        />
      )}
    </Section>
  );
}
