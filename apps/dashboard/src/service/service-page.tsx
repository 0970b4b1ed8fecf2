import { Box, Grid, Select } from '@mantine/core';
import type { ServiceStatus } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { Breakers } from '../breakers/breakers';
import { byName } from '../fleet/health';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useInForce } from '../live/in-force';
import { useStatusQuery } from '../live/watch';
import { useSearchParam } from '../shell/search-param';
import { tightestLimit } from './limit';
import { ProblemStrip } from './problem-strip';
import { Resources } from './resources';
import { RangePicker, useRange } from './range';
import { useChangeMarks, useMetrics } from './traffic';
import { ErrorChart, LatencyChart, RangeTotals, TrafficChart } from './traffic-charts';

function Overview({ status }: { status: ServiceStatus }): ReactNode {
  const range = useRange();
  const [resource, setResource] = useSearchParam('resource');
  const { rules } = useInForce();
  const query = useMetrics(range, resource);
  const marks = useChangeMarks(range, status);
  // The check endpoints share one counter for each rule, and so weigh as much as one instance.
  const counters = status.instances + Math.min(1, status.endpoints);
  const limit = counters > 0 ? tightestLimit(rules, resource, counters) : undefined;
  const names = new Set([
    ...status.resources.map((one) => one.resource),
    ...(resource ? [resource] : []),
  ]);

  const controls = (
    <>
      <Select
        size="xs"
        w={210}
        aria-label="Resource"
        placeholder="All inbound traffic"
        classNames={{ input: 'chosen-placeholder' }}
        searchable
        clearable
        clearButtonProps={{ 'aria-label': 'Show all inbound traffic' }}
        nothingFoundMessage="No such resource"
        limit={50}
        data={[...names].sort(byName)}
        value={resource ?? null}
        onChange={setResource}
      />
      <RangePicker />
    </>
  );
  return (
    <>
      <ProblemStrip status={status} />
      <Grid>
        <Grid.Col span={{ base: 12, lg: 8 }} display="grid">
          <Section title="Traffic" description={`Totals for the last ${range}`} actions={controls}>
            <Loaded query={query}>
              {(metrics) => (
                <Box opacity={query.isPlaceholderData ? 0.4 : undefined}>
                  <RangeTotals metrics={metrics} />
                  <TrafficChart
                    metrics={metrics}
                    marks={marks}
                    limitRule={limit?.rule.name}
                    limitPerS={limit?.perS}
                  />
                </Box>
              )}
            </Loaded>
          </Section>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 4 }} display="grid">
          <Breakers status={status} rules={rules} />
        </Grid.Col>
        {Object.entries({ Latency: LatencyChart, Errors: ErrorChart }).map(([title, Chart]) => (
          <Grid.Col key={title} span={{ base: 12, sm: 6 }}>
            <Section title={title}>
              <Loaded query={query}>
                {(metrics) => <Chart metrics={metrics} marks={marks} />}
              </Loaded>
            </Section>
          </Grid.Col>
        ))}
      </Grid>
      <Resources resources={status.resources} rules={rules} reported={status.rates !== null} />
    </>
  );
}

export function ServicePage(): ReactNode {
  return <Loaded query={useStatusQuery()}>{(status) => <Overview status={status} />}</Loaded>;
}
