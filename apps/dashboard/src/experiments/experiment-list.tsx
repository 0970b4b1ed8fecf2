import { Anchor, Box, Button, Group, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { FlaskConical, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SavedPolicy } from '../api/policy';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { LookBadge, STATES, VERDICTS } from './badges';
import { useExperiments } from './queries';
import { Treatment } from './treatment';

export function ExperimentList({ latest }: { latest: SavedPolicy }): ReactNode {
  const params = useService();
  const [, setSearch] = useSearchParams<'action'>();
  const create = useCan('operator') && (
    <Button size="xs" leftSection={<Plus size={14} />} onClick={() => setSearch({ action: 'new' })}>
      New experiment
    </Button>
  );
  return (
    <Section title="Experiments" actions={create} flush>
      <Loaded query={useExperiments(latest.revision)}>
        {(statuses) =>
          statuses.length === 0 ? (
            <EmptyState icon={FlaskConical} title="No experiment is running">
              Try another limit or feature value on a small share of users first. Spillway compares
              them with the rest, and halts the experiment if it does harm.
            </EmptyState>
          ) : (
            <Box component="ul" m={0} p={0} style={{ listStyle: 'none' }}>
              {statuses.map(({ experiment, state, verdict, explanation }) => (
                <Box
                  component="li"
                  key={experiment.name}
                  aria-label={experiment.name}
                  p="md"
                  style={{ borderTop: '1px solid var(--line)' }}
                >
                  <Group gap="xs" mb={4}>
                    <Anchor
                      fw={600}
                      style={{ overflowWrap: 'anywhere' }}
                      renderRoot={(root) => (
                        <Link
                          {...root}
                          to="/env/$environment/services/$service/experiments"
                          params={params}
                          search={{ experiment: experiment.name }}
                        />
                      )}
                    >
                      {experiment.name}
                    </Anchor>
                    <LookBadge {...STATES[state]} />
                    <LookBadge {...VERDICTS[verdict]} />
                  </Group>
                  <Treatment experiment={experiment} policy={latest.policy} />
                  <Text size="xs" c="dimmed" mt={4}>
                    {explanation}
                  </Text>
                </Box>
              ))}
            </Box>
          )
        }
      </Loaded>
    </Section>
  );
}
