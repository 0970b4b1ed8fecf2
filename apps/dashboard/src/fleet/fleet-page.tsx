import { Button, Modal, Paper, SimpleGrid } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { Fleet, Rates } from '@spillway/contracts';
import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { DegradeManyButton } from '../degradation/many-button';
import { formatCount } from '../format/figures';
import { FilterInput } from '../layout/filter-input';
import { LiveTable, type Column } from '../layout/live-table';
import { Loaded } from '../layout/loaded';
import { Page } from '../layout/page';
import { Section } from '../layout/section';
import { Stat } from '../layout/stat';
import { useFleet } from '../live/watch';
import { ShadowButton } from '../shadow/shadow-button';
import { useEnvironment } from '../shell/scope';
import { ConcernBadges } from './concern-badges';
import { ConnectGuide } from './connect-guide';
import { byName, needsAttention, rank, summarize, type Concern } from './health';
import { rateColumns, RatesLine } from './rate-columns';
import { ServiceLink } from './service-link';
import { Trend } from './trend';

type Row = Fleet['services'][number] & { concerns: Concern[] };

const COLUMNS: Column<Row>[] = [
  {
    title: 'Service',
    width: { base: 165, sm: 200 },
    cell: (row) => (
      <>
        <ServiceLink service={row.service} />
        <RatesLine rates={row.rates} />
      </>
    ),
  },
  {
    title: 'State',
    cell: (row) => <ConcernBadges concerns={row.concerns} />,
  },
  { title: 'Last minute', width: 150, from: 'lg', cell: (row) => <Trend steps={row.trend} /> },
  ...rateColumns<Row>((row) => row.rates),
  { title: 'Instances', width: 88, figure: true, from: 'sm', cell: (row) => row.instances },
];

function Totals({ rows }: { rows: Row[] }): ReactNode {
  const reported = rows.flatMap(({ rates }) => rates ?? []);
  const total = (field: keyof Rates): string =>
    formatCount(
      reported.length ? reported.reduce((sum, rates) => sum + (rates[field] ?? 0), 0) : null,
    );
  const troubled = rows.filter(({ concerns }) => concerns.some(needsAttention)).length;
  const instances = rows.reduce((sum, row) => sum + row.instances, 0);
  const stats = [
    { label: 'Need attention', value: String(troubled), note: `of ${rows.length}` },
    { label: 'Instances', value: instances.toLocaleString('en') },
    { label: 'Admitted', value: total('admittedPerS'), note: '/s' },
    { label: 'Refused', value: total('refusedPerS'), note: '/s' },
  ];
  return (
    <SimpleGrid cols={{ base: 2, sm: 4 }}>
      {stats.map((stat) => (
        <Paper key={stat.label} withBorder px="md" py="sm">
          <Stat {...stat} />
        </Paper>
      ))}
    </SimpleGrid>
  );
}

function Services({ fleet }: { fleet: Fleet }): ReactNode {
  if (fleet.services.length === 0) {
    return (
      <Section
        title="Connect your first service"
        description="It appears here as soon as an instance starts."
      >
        <ConnectGuide />
      </Section>
    );
  }
  const rows = fleet.services
    .map((service) => ({ ...service, concerns: summarize(service) }))
    .sort((a, b) => rank(a.concerns[0]!) - rank(b.concerns[0]!) || byName(a.service, b.service));
  return (
    <>
      <Totals rows={rows} />
      <Section
        title="Services"
        description="Worst first"
        flush
        actions={<FilterInput label="Filter services" />}
      >
        <LiveTable
          items={rows}
          columns={COLUMNS}
          keyOf={(row) => row.service}
          textOf={(row) => row.service}
        />
      </Section>
    </>
  );
}

export function FleetPage(): ReactNode {
  const environment = useEnvironment();
  const fleet = useFleet(environment);
  const [connecting, guide] = useDisclosure();
  const actions = (
    <>
      <DegradeManyButton />
      <ShadowButton />
      <Button variant="default" leftSection={<Plug size={16} />} onClick={guide.open}>
        Connect a service
      </Button>
    </>
  );
  return (
    <Page
      title="Fleet"
      description={`Every service in ${environment}.`}
      actions={Boolean(fleet.data?.services.length) && actions}
    >
      <Loaded query={fleet}>{(data) => <Services key={environment} fleet={data} />}</Loaded>
      <Modal opened={connecting} onClose={guide.close} title="Connect a service" size="lg">
        <ConnectGuide />
      </Modal>
    </Page>
  );
}
