import { Alert, Button, Grid, Group, Stack, Text } from '@mantine/core';
import { findExperiment, GUARDRAIL_DEFAULTS, shareRatio } from '@spillway/contracts';
import type { Comparison, Policy } from '@spillway/contracts';
import { ArrowLeft, FlaskConicalOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useSearchParams } from '../shell/search-params';
import { Actions } from './actions';
import { LookBadge, STATES, VERDICTS } from './badges';
import { DistributionChart } from './distribution-chart';
import { GroupCharts } from './group-charts';
import { GroupsTable } from './groups-table';
import { useComparison } from './queries';
import { Treatment } from './treatment';

interface Props {
  name: string;
  policy: Policy;
}

function Standing({ experiment, state, stop }: Comparison): ReactNode {
  if (stop) {
    return (
      <>
        {state === 'halted' ? 'A guardrail halted it' : `${stop.owner} paused it`}{' '}
        <Ago atMs={stop.sinceMs} />
        {state === 'paused' && stop.reason && ` (“${stop.reason}”)`}, and everyone gets the control.
        {state === 'halted' && ' Resuming starts a new comparison.'}
      </>
    );
  }
  if ([0, 1].includes(shareRatio(experiment.share))) {
    return `At ${experiment.share} one group is left with forced requests at most, so do not count on guardrails.`;
  }
  return (experiment.guardrails?.halt ?? GUARDRAIL_DEFAULTS.halt)
    ? 'Guardrails will halt it if it does harm.'
    : 'Its guardrails are set not to halt it.';
}

function VerdictNote({ comparison }: { comparison: Comparison }): ReactNode {
  const { state, stop, verdict, explanation } = comparison;
  const { label, color, icon: Icon } = state === 'halted' ? STATES.halted : VERDICTS[verdict];
  return (
    <Alert role="status" color={color} icon={<Icon size={18} />} title={label}>
      <Text size="sm">{state === 'halted' ? stop!.reason : explanation}</Text>
      <Text size="sm">
        <Standing {...comparison} />
      </Text>
    </Alert>
  );
}

function Live({ name, policy }: Props): ReactNode {
  return (
    <Loaded query={useComparison(name)}>
      {(comparison) => {
        const { experiment, state, sinceMs, distribution } = comparison;
        return (
          <>
            <Section
              title={name}
              description={experiment.description}
              actions={
                <>
                  <LookBadge {...STATES[state]} />
                  <Actions name={name} state={state} />
                </>
              }
            >
              <Stack gap="sm">
                <div>
                  <Treatment experiment={experiment} policy={policy} />
                </div>
                <VerdictNote comparison={comparison} />
              </Stack>
            </Section>
            <Grid>
              <Grid.Col span={{ base: 12, xl: 8 }} display="grid">
                <Section
                  flush
                  title="Comparison"
                  description={
                    <>
                      {sinceMs !== null && (
                        <>
                          Began <Ago atMs={sinceMs} />.{' '}
                        </>
                      )}
                      The intervals are at 99%, however often you look.
                    </>
                  }
                >
                  <GroupsTable comparison={comparison} />
                </Section>
              </Grid.Col>
              <Grid.Col span={{ base: 12, xl: 4 }} display="grid">
                <Section title="Latency distribution" description="The share of each group’s calls">
                  <DistributionChart bars={distribution} />
                </Section>
              </Grid.Col>
            </Grid>
            <GroupCharts name={name} />
          </>
        );
      }}
    </Loaded>
  );
}

export function ExperimentDetail({ name, policy }: Props): ReactNode {
  const [, setSearch] = useSearchParams<'experiment'>();
  return (
    <>
      <Group>
        <Button
          variant="subtle"
          size="compact-sm"
          leftSection={<ArrowLeft size={14} />}
          onClick={() => setSearch({ experiment: undefined })}
        >
          All experiments
        </Button>
      </Group>
      {findExperiment(policy, name) ? (
        <Live name={name} policy={policy} />
      ) : (
        <EmptyState icon={FlaskConicalOff} title={`There is no experiment named ${name}`}>
          It may have been promoted or rolled back. The History tab says which.
        </EmptyState>
      )}
    </>
  );
}
