import { Box, Button, Group, Paper, Text, ThemeIcon } from '@mantine/core';
import type { Policy, ServiceStatus } from '@spillway/contracts';
import { FileCode, TrendingDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { CONCERNS } from '../fleet/health';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { Snippet } from '../layout/snippet';
import { useStatusQuery } from '../live/watch';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { activeIn, presetAt } from './active';
import { Applied } from './applied';
import { Features } from './features';
import { Levels } from './levels';
import { RecoverButton } from './recover-button';
import { Story } from './story';

const EXAMPLE = `features:
  recommendations: true
presets:
  - name: protect-core
    level: 1
    features: { recommendations: false }
    except: { tier: vip }
    triggers:
      - { kind: p99, above: 500ms, for: 30s }`;

function Now({ policy, status }: { policy: Policy; status: ServiceStatus }): ReactNode {
  const ref = useService();
  const active = activeIn(status.live);
  const { color, icon: Icon } = CONCERNS[active ? 'degraded' : 'healthy'];
  return (
    <Paper component="section" aria-label="Level now" withBorder px="md" py="sm">
      <Group gap="sm">
        <ThemeIcon color={color} variant={active ? 'filled' : 'light'} size={34} visibleFrom="xs">
          <Icon size={18} />
        </ThemeIcon>
        <Box flex="1 1 260px" style={{ overflowWrap: 'anywhere' }}>
          <Text fw={600}>Level {active ? `${active.level} · ${active.preset}` : '0 · normal'}</Text>
          <Text size="sm" c="dimmed">
            {active ? (
              <Story active={active} preset={presetAt(policy.presets, active.level)} />
            ) : (
              'Nothing is degraded.'
            )}
          </Text>
        </Box>
        <Applied {...status} />
        {active && <RecoverButton {...ref} />}
      </Group>
    </Paper>
  );
}

export function Overview({ policy, onEdit }: { policy: Policy; onEdit: () => void }): ReactNode {
  const canEdit = useCan('operator');
  const hasPresets = Boolean(policy.presets?.length);
  const edit = canEdit && (
    <Button
      variant={hasPresets ? 'default' : undefined}
      size={hasPresets ? 'xs' : 'sm'}
      leftSection={<FileCode size={14} />}
      onClick={onEdit}
    >
      Edit the policy
    </Button>
  );
  return (
    <Loaded query={useStatusQuery()}>
      {(status) => {
        const active = activeIn(status.live);
        return (
          <>
            {(hasPresets || active) && <Now policy={policy} status={status} />}
            {hasPresets ? (
              <Section
                flush
                title="Levels"
                description="Each includes the levels below it"
                actions={edit}
              >
                <Levels policy={policy} active={active} />
              </Section>
            ) : (
              <Paper withBorder>
                <EmptyState icon={TrendingDown} title="No presets yet" action={edit}>
                  Decide now what this service gives up under load. Add lines like these to its
                  policy, and read the feature in its code with <code>spillway.feature()</code>.
                  <Box ta="left" mt="sm">
                    <Snippet code={EXAMPLE} label="example presets" />
                  </Box>
                </EmptyState>
              </Paper>
            )}
            <Features level={active?.level ?? 0} />
          </>
        );
      }}
    </Loaded>
  );
}
