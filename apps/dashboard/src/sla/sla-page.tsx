import { Group, Paper, SimpleGrid, Text } from '@mantine/core';
import type { DeclaredSla, SlaOverview } from '@spillway/contracts';
import { Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { byName } from '../fleet/health';
import { ServiceLink } from '../fleet/service-link';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { FilterInput } from '../layout/filter-input';
import { LiveTable, type Column } from '../layout/live-table';
import { Loaded } from '../layout/loaded';
import { Page } from '../layout/page';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { Stat } from '../layout/stat';
import { useEnvironment } from '../shell/scope';
import { formatBudget, formatBurn, formatPercent, STATES } from './describe';
import { useSlaOverview } from './queries';
import { BudgetBar, StateBadge } from './standing';
import { Templates } from './templates';

function noted(value: ReactNode, note: string): ReactNode {
  return (
    <>
      {value}
      <Text size="xs" c="dimmed" truncate>
        {note}
      </Text>
    </>
  );
}

const COLUMNS: Column<DeclaredSla>[] = [
  {
    title: 'Service',
    cell: ({ service, sla, template }) =>
      noted(
        <ServiceLink service={service} tab="sla" />,
        `${template.name} v${template.version}${sla.mode === 'shadow' ? ', in shadow' : ''}`,
      ),
  },
  { title: 'State', width: 104, cell: ({ standing }) => <StateBadge state={standing.state} /> },
  {
    title: 'Available',
    width: 110,
    figure: true,
    from: 'sm',
    cell: ({ standing, terms }) =>
      noted(formatPercent(standing.availability), `target ${terms.availability}`),
  },
  {
    title: 'Within P99',
    width: 130,
    figure: true,
    from: 'md',
    cell: ({ standing, terms }) =>
      noted(formatPercent(standing.withinP99, 2), `99% in ${terms.p99}`),
  },
  {
    title: 'Budget left',
    width: { base: 100, sm: 140 },
    figure: true,
    cell: ({ standing }) => (
      <>
        {formatBudget(standing.budgetLeft)}
        <BudgetBar left={standing.budgetLeft} />
      </>
    ),
  },
  ...(['5m', '1h'] as const).map((window) => ({
    title: `Burn, ${window}`,
    width: 90,
    figure: true,
    from: 'sm' as const,
    cell: ({ standing }: DeclaredSla) => formatBurn(standing.burnRates[window]),
  })),
];

const WORST_FIRST = Object.keys(STATES);

function worstFirst(a: DeclaredSla, b: DeclaredSla): number {
  return (
    WORST_FIRST.indexOf(a.standing.state) - WORST_FIRST.indexOf(b.standing.state) ||
    (a.standing.budgetLeft ?? 1) - (b.standing.budgetLeft ?? 1) ||
    byName(a.service, b.service)
  );
}

function Undeclared({ services }: { services: readonly string[] }): ReactNode {
  const { rows, pager } = usePaged(services, 60);
  return (
    <Section flush title="Declared nothing" description="Open one to declare its SLA">
      <Group px="md" pb="md" gap="xs" style={{ columnGap: 24, overflowWrap: 'anywhere' }}>
        {rows.map((service) => (
          <ServiceLink key={service} service={service} tab="sla" />
        ))}
      </Group>
      {pager}
    </Section>
  );
}

function Services({ declared, undeclared }: SlaOverview): ReactNode {
  const stats = [
    ...(['missed', 'at-risk', 'met'] as const).map((state) => ({
      label: STATES[state].label,
      count: declared.filter(({ standing }) => standing.state === state).length,
    })),
    { label: 'Without an SLA', count: undeclared.length },
  ];
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {stats.map(({ label, count }) => (
          <Paper key={label} withBorder px="md" py="sm">
            <Stat
              label={label}
              value={String(count)}
              note={`of ${declared.length + undeclared.length}`}
            />
          </Paper>
        ))}
      </SimpleGrid>
      <Section
        flush
        title="Compliance"
        description="Over the last 30 days, worst first"
        actions={declared.length > 0 && <FilterInput label="Filter services" />}
      >
        {declared.length === 0 ? (
          <EmptyState icon={Target} title="No service has an SLA yet">
            Declare one in a service’s SLA tab, or under “sla” in its policy file.
          </EmptyState>
        ) : (
          <LiveTable
            items={declared.toSorted(worstFirst)}
            columns={COLUMNS}
            keyOf={(row) => row.service}
            textOf={(row) =>
              `${row.service} ${row.template.name} ${STATES[row.standing.state].label}`
            }
          />
        )}
      </Section>
      {undeclared.length > 0 && <Undeclared services={undeclared} />}
      <Templates declared={declared} />
    </>
  );
}

export function SlaPage(): ReactNode {
  const environment = useEnvironment();
  const overview = useSlaOverview(environment);
  const age = overview.data && (
    <>
      {' '}
      · read <Ago atMs={overview.data.atMs} />
    </>
  );
  return (
    <Page
      title="SLAs"
      description={
        <>
          What the services in {environment} have promised{age}
        </>
      }
    >
      <Loaded query={overview}>{(data) => <Services key={environment} {...data} />}</Loaded>
    </Page>
  );
}
