import { Box, Button, Paper } from '@mantine/core';
import type { ServiceSchedules } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { CalendarClock, Plus } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { call } from '../api/client';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Page } from '../layout/page';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { useServerNow } from '../live/clock';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { AddDialog } from './add-dialog';
import { entriesOf, schedulesPath, type Entry } from './entries';
import { EntryRow } from './entry-row';

const MINUTE_MS = 60_000;

const PHASES = [
  { phase: 'now', title: 'In force now', none: 'No schedule is changing anything.' },
  { phase: 'next', title: 'Coming next', none: 'Nothing is to come.' },
  { phase: 'over', title: 'Over' },
];

function Phase(props: { title: string; none?: string; entries: Entry[] }): ReactNode {
  const { title, none, entries } = props;
  const { rows, pager } = usePaged(entries, 20);
  if (entries.length === 0 && !none) return null;
  return (
    <Section flush title={title} description={entries.length === 0 && none}>
      <Box component="ul" m={0} p={0} style={{ listStyle: 'none' }}>
        {rows.map((entry) => (
          <li key={entry.key} style={{ borderTop: '1px solid var(--line)' }}>
            <EntryRow entry={entry} />
          </li>
        ))}
      </Box>
      {pager}
    </Section>
  );
}

function Phases({ listed }: { listed: ServiceSchedules[] }): ReactNode {
  // Schedules start and end on whole minutes.
  const minute = Math.floor(useServerNow() / MINUTE_MS);
  const entries = useMemo(() => entriesOf(listed, minute * MINUTE_MS), [listed, minute]);
  if (entries.length === 0) {
    return (
      <Paper withBorder>
        <EmptyState icon={CalendarClock} title="Nothing is scheduled">
          An operator can add a schedule that doubles the limits of several services for a sale, or
          turns a feature off each night.
        </EmptyState>
      </Paper>
    );
  }
  return PHASES.map(({ phase, ...words }) => (
    <Phase key={phase} {...words} entries={entries.filter((entry) => entry.phase === phase)} />
  ));
}

export function SchedulesPage(): ReactNode {
  const environment = useEnvironment();
  const canAct = useCan('operator');
  const [search, setSearch] = useSearchParams<'new'>();
  const query = useQuery({
    queryKey: ['schedules', environment],
    queryFn: ({ signal }) => call<ServiceSchedules[]>(schedulesPath(environment), { signal }),
    refetchInterval: 10_000,
    gcTime: 0,
  });
  return (
    <Page
      title="Schedules"
      description={`Changes in ${environment} that instances make by themselves, on time.`}
      actions={
        canAct && (
          <Button leftSection={<Plus size={16} />} onClick={() => setSearch({ new: 'open' })}>
            Add schedule
          </Button>
        )
      }
    >
      <Loaded query={query}>{(listed) => <Phases listed={listed} />}</Loaded>
      {canAct && search.new && (
        <AddDialog onClose={() => setSearch({ new: undefined }, { replace: true })} />
      )}
    </Page>
  );
}
