import { Button, Group, List, SimpleGrid, Stack, Text } from '@mantine/core';
import { describeInjection, type DrillReport } from '@spillway/contracts';
import { ArrowLeft, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { LookBadge } from '../experiments/badges';
import { plural } from '../format/figures';
import { formatDateTime, formatSpan } from '../format/time';
import { Section } from '../layout/section';
import { Stat } from '../layout/stat';
import { useServerNow } from '../live/clock';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { Condition } from './condition';
import { lookOf, recoveryOf } from './looks';

function Breakers({ report: { breakers, startedAtMs } }: { report: DrillReport }): ReactNode {
  return (
    <Section title="Breakers that opened">
      {breakers.length === 0 ? (
        <Text size="sm" c="dimmed">
          None.
        </Text>
      ) : (
        <List size="sm" style={{ overflowWrap: 'anywhere' }}>
          {breakers.map(({ rule, resource, times, firstAtMs }) => (
            <List.Item key={`${rule} ${resource}`}>
              <b>{rule}</b> on {resource} opened {plural(times, 'time')} across the fleet, first
              within {formatSpan(Math.max(1_000, firstAtMs + 1_000 - startedAtMs))} of the start.
            </List.Item>
          ))}
        </List>
      )}
    </Section>
  );
}

function Length({
  report: { startedAtMs, end, for: planned },
}: {
  report: DrillReport;
}): ReactNode {
  const nowMs = useServerNow();
  const value = formatSpan((end?.atMs ?? nowMs) - startedAtMs);
  return <Stat label="Ran for" value={value} note={`of ${planned}`} />;
}

export function Report({ report }: { report: DrillReport }): ReactNode {
  const [, setSearch] = useSearchParams<'drill' | 'new'>();
  const canStart = useCan('operator');
  const { owner, reason, end, startedAtMs, injected, calls, instances, instancesOptedIn } = report;
  const actions = (
    <>
      <Button
        size="xs"
        variant="default"
        leftSection={<ArrowLeft size={14} />}
        onClick={() => setSearch({ drill: undefined })}
      >
        All drills
      </Button>
      {canStart && end && (
        <Button
          size="xs"
          leftSection={<RotateCw size={14} />}
          onClick={() => setSearch({ new: '1' })}
        >
          Run again…
        </Button>
      )}
    </>
  );
  return (
    <>
      <Section
        title="Drill report"
        description={`Started by ${owner}, ${formatDateTime(startedAtMs)}`}
        actions={actions}
      >
        <Stack gap="sm" style={{ overflowWrap: 'anywhere' }}>
          <Group gap="xs">
            <Text fw={600}>{reason}</Text>
            <LookBadge {...lookOf(report)} />
          </Group>
          <Text size="sm">
            {end ? 'Injected' : 'Injecting'} {describeInjection(report)}.
            {end && end.how !== 'halted' && ` ${end.why}.`}
            {report.breach && (
              <b>
                {' '}
                {end?.how === 'halted' ? 'It halted itself' : 'The condition broke'}:{' '}
                {report.breach}.
              </b>
            )}
          </Text>
          <SimpleGrid cols={{ base: 2, sm: 4 }}>
            <Stat label="Time to recover" value={recoveryOf(report)} />
            <Stat
              label="Faults injected"
              value={injected.toLocaleString('en')}
              note={`in ${plural(calls, 'call')}`}
            />
            <Length report={report} />
            <Stat label="Instances" value={String(instancesOptedIn)} note={`of ${instances}`} />
          </SimpleGrid>
        </Stack>
      </Section>
      <Condition report={report} />
      <Breakers report={report} />
    </>
  );
}
