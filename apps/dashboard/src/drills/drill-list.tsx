import { Anchor, Box, Button, Group, Text } from '@mantine/core';
import { describeInjection, type Drill } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { Plus, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { LookBadge } from '../experiments/badges';
import { plural } from '../format/figures';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useService } from '../shell/scope';
import { lookOf, recoveryOf } from './looks';
import { useDrills } from './queries';

function Row({ drill }: { drill: Drill }): ReactNode {
  const params = useService();
  return (
    <Box component="li" p="md" style={{ borderTop: '1px solid var(--line)' }}>
      <Group gap="xs" mb={4}>
        <Anchor
          fw={600}
          renderRoot={(root) => (
            <Link
              {...root}
              to="/env/$environment/services/$service/drills"
              params={params}
              search={{ drill: drill.id }}
            />
          )}
        >
          {drill.reason}
        </Anchor>
        <LookBadge {...lookOf(drill)} />
      </Group>
      <Text size="sm">
        Inject {describeInjection(drill)}, for {drill.for}.
      </Text>
      <Text size="xs" c="dimmed" mt={4}>
        {drill.owner}, <Ago atMs={drill.startedAtMs} /> · {plural(drill.injected, 'fault')} ·{' '}
        {plural(drill.breakers.length, 'breaker')} opened
        {drill.end && ` · recovery: ${recoveryOf(drill).toLowerCase()}`}
      </Text>
    </Box>
  );
}

export function DrillList({ onNew }: { onNew: (() => void) | undefined }): ReactNode {
  const query = useDrills();
  const create = onNew && query.data?.[0]?.state !== 'running' && (
    <Button size="xs" leftSection={<Plus size={14} />} onClick={onNew}>
      New drill
    </Button>
  );
  return (
    <Section title="Drills" actions={create} flush>
      <Loaded query={query}>
        {(drills) =>
          drills.length === 0 ? (
            <EmptyState icon={Zap} title="No drill has been run">
              Slow down or fail some calls on purpose, to see that breakers, timeouts and fallbacks
              do their job. A drill stops itself if the service suffers.
            </EmptyState>
          ) : (
            <Box component="ul" m={0} p={0} style={{ listStyle: 'none', overflowWrap: 'anywhere' }}>
              {drills.map((drill) => (
                <Row key={drill.id} drill={drill} />
              ))}
            </Box>
          )
        }
      </Loaded>
    </Section>
  );
}
