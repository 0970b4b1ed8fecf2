import { Text } from '@mantine/core';
import type { Instance } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { ConcernBadges } from '../fleet/concern-badges';
import { ConnectGuide } from '../fleet/connect-guide';
import { byName, rank, type Concern } from '../fleet/health';
import { formatMs, formatShare, NO_FIGURE, plural } from '../format/figures';
import { Ago } from '../layout/ago';
import { FilterInput } from '../layout/filter-input';
import { LiveTable, type Column } from '../layout/live-table';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { serverNowMs } from '../live/clock';
import { useService } from '../shell/scope';

type Row = Instance & { concerns: Concern[] };

const SILENT_MS = 10_000;

function concernsOf(instance: Instance, fetchedAtMs: number): Concern[] {
  const { withoutStore, error, skipped, current, lastReportAtMs, connectedAtMs } = instance;
  const found: Concern[] = [];
  if (withoutStore) found.push({ kind: 'withoutStore', title: 'Without the store' });
  if (error) found.push({ kind: 'failing', title: `Rejected the rules: ${error}` });
  if (fetchedAtMs - (lastReportAtMs ?? connectedAtMs) > SILENT_MS) {
    found.push({ kind: 'silent', title: 'Not reporting' });
  }
  if (skipped.length > 0) {
    const why = skipped.map(({ rule, reason }) => `${rule} (${reason})`).join(', ');
    found.push({ kind: 'behind', title: `Skipped ${why}` });
  }
  if (!current) found.push({ kind: 'behind', title: 'On old rules' });
  return found.length > 0 ? found : [{ kind: 'healthy', title: 'Up to date' }];
}

function labelsOf({ labels }: Instance): string {
  return Object.entries(labels)
    .filter(([name]) => name !== 'instance')
    .map(([name, value]) => `${name}=${value}`)
    .join('  ');
}

const COLUMNS: Column<Row>[] = [
  {
    title: 'Instance',
    cell: (row) => (
      <div title={`${row.name}\n${labelsOf(row)}`}>
        <Text size="sm" fw={600} truncate>
          {row.name}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {labelsOf(row)}
        </Text>
      </div>
    ),
  },
  {
    title: 'State',
    cell: (row) => <ConcernBadges concerns={row.concerns} />,
  },
  { title: 'Revision', width: 80, figure: true, from: 'xs', cell: (row) => row.revision },
  { title: 'CPU', width: 80, figure: true, from: 'xs', cell: (row) => formatShare(row.cpu) },
  {
    title: 'Loop delay',
    width: 96,
    figure: true,
    from: 'sm',
    cell: (row) => formatMs(row.eventLoopDelayMs),
  },
  { title: 'SDK', width: 80, figure: true, from: 'lg', cell: (row) => row.sdkVersion },
  {
    title: 'Connected',
    width: 110,
    figure: true,
    from: 'lg',
    cell: (row) => <Ago atMs={row.connectedAtMs} />,
  },
  {
    title: 'Last report',
    width: 110,
    figure: true,
    from: 'sm',
    cell: (row) => (row.lastReportAtMs === null ? NO_FIGURE : <Ago atMs={row.lastReportAtMs} />),
  },
];

export function InstancesPage(): ReactNode {
  const ref = useService();
  const query = useQuery({
    queryKey: ['instances', ref],
    queryFn: async ({ signal }) => {
      const askedAtMs = serverNowMs();
      const instances = await call<Instance[]>(`${servicePath(ref)}/instances`, { signal });
      return instances
        .map((instance) => ({ ...instance, concerns: concernsOf(instance, askedAtMs) }))
        .sort((a, b) => rank(a.concerns[0]!) - rank(b.concerns[0]!) || byName(a.name, b.name));
    },
    // Ten thousand instances are megabytes, so a long list is fetched less often.
    refetchInterval: ({ state }) => Math.max(2_000, state.data?.length ?? 0),
    structuralSharing: false,
    gcTime: 5_000,
  });
  return (
    <Loaded query={query}>
      {(rows) =>
        rows.length === 0 ? (
          <Section
            title="No instance is connected"
            description="One appears here as soon as it starts. Proxies and other callers of the check endpoints are not listed."
          >
            <ConnectGuide service={ref.service} />
          </Section>
        ) : (
          <Section
            title="Instances"
            description={`${plural(rows.length, 'instance')}, worst first`}
            flush
            actions={<FilterInput label="Filter by name or label" />}
          >
            <LiveTable
              items={rows}
              columns={COLUMNS}
              keyOf={(row) => row.id}
              textOf={(row) => `${row.name} ${labelsOf(row)}`}
            />
          </Section>
        )
      }
    </Loaded>
  );
}
