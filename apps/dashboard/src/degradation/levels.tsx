import { Badge, Box, Button, Grid, Group, Text, Title } from '@mantine/core';
import { presetsUpTo, type Policy } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import { useCan } from '../session/session';
import { ActivateDialog } from './activate-dialog';
import { DEGRADED_COLOR, type Active } from './active';
import { Effects } from './effects';
import { useTriggerStates } from './queries';
import { Triggers } from './triggers';

function Part({
  title,
  span,
  children,
}: {
  title: string;
  span: number;
  children: ReactNode;
}): ReactNode {
  return (
    <Grid.Col span={{ base: 12, sm: span }}>
      <Text size="xs" fw={550} c="dimmed" mb={4}>
        {title}
      </Text>
      {children}
    </Grid.Col>
  );
}

export function Levels({ policy, active }: { policy: Policy; active?: Active }): ReactNode {
  const canAct = useCan('operator');
  const states = useTriggerStates();
  const [activating, setActivating] = useState<number>();
  return presetsUpTo(policy.presets, Infinity).map((preset) => {
    const { level, name, description } = preset;
    const inForce = level <= (active?.level ?? 0);
    const current = level === active?.level;
    return (
      <Box
        key={level}
        component="article"
        aria-label={`Level ${level}`}
        p="md"
        style={{
          borderTop: '1px solid var(--line)',
          boxShadow: inForce
            ? `inset 4px 0 var(--mantine-color-${DEGRADED_COLOR}-filled)`
            : undefined,
          overflowWrap: 'anywhere',
        }}
      >
        <Group justify="space-between" align="flex-start" wrap="nowrap" mb="xs">
          <div>
            <Group gap="xs">
              <Title order={3}>
                Level {level} · {name}
              </Title>
              {inForce && (
                <Badge color={DEGRADED_COLOR} variant={current ? 'filled' : 'light'}>
                  {current ? 'Active' : `Included in level ${active?.level}`}
                </Badge>
              )}
            </Group>
            {description && (
              <Text size="sm" c="dimmed">
                {description}
              </Text>
            )}
          </div>
          {canAct && (
            <Button
              size="xs"
              flex="none"
              variant="default"
              aria-label={`${current ? 'Change' : 'Activate'} level ${level}…`}
              onClick={() => setActivating(level)}
            >
              {current ? 'Change…' : 'Activate…'}
            </Button>
          )}
        </Group>
        <Grid>
          <Part title="What it does" span={7}>
            <Effects preset={preset} policy={policy} />
          </Part>
          <Part title="Triggers" span={5}>
            <Triggers preset={preset} states={states} />
          </Part>
        </Grid>
        {activating === level && (
          <ActivateDialog
            preset={preset}
            policy={policy}
            active={active}
            onClose={() => setActivating(undefined)}
          />
        )}
      </Box>
    );
  });
}
