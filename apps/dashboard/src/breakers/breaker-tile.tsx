import { Anchor, Box, Button, Group, Progress, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { BreakerHold } from '@spillway/contracts';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { byName } from '../fleet/health';
import { plural } from '../format/figures';
import { formatSpan } from '../format/time';
import { useServerNow } from '../live/clock';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { NextProbe, STATE_LOOKS, StateBadge } from './breaker-state';
import type { Tile } from './tiles';

const INSTANCES_SHOWN = 3;

function HoldNote({ state, owner, reason, expiresAtMs }: NonNullable<Tile['hold']>): ReactNode {
  const nowMs = useServerNow();
  const end = expiresAtMs ? `for ${formatSpan(expiresAtMs - nowMs)} more` : 'until released';
  return `${owner} holds it ${state} ${end}: ${reason}`;
}

function Release({ id, rule, resource }: NonNullable<Tile['hold']>): ReactNode {
  const path = `${servicePath(useService())}/live/${id}`;
  const release = useMutation({
    mutationFn: () => call(path, { method: 'DELETE' }),
    onError: ({ message }) => notifications.show({ color: 'red', title: 'Not released', message }),
  });
  return (
    <Button
      size="xs"
      loading={release.isPending}
      onClick={() => release.mutate()}
      title={`Ends the hold on ${resource ?? `every resource of ${rule}`}`}
    >
      Release
    </Button>
  );
}

interface Props {
  tile: Tile;
  onHold: (hold: BreakerHold) => void;
  onInspect: () => void;
}

/** Every line has its place whatever the state, so that the buttons never move. */
export function BreakerTile({ tile, onHold, onInspect }: Props): ReactNode {
  const { rule, resource, state, hold, instances } = tile;
  const counts = { open: tile.open, 'half-open': tile.halfOpen, closed: tile.closed };
  const total = tile.open + tile.halfOpen + tile.closed;
  const cause = instances.find((instance) => instance.cause)?.cause;
  const listed = instances.slice(0, INSTANCES_SHOWN).sort((a, b) => byName(a.name, b.name));
  const canHold = useCan('operator');
  return (
    <Stack
      component="article"
      aria-label={`Breaker ${resource ?? rule}`}
      gap={8}
      px="md"
      py="sm"
      style={{ borderTop: '1px solid var(--line)' }}
    >
      <Group justify="space-between" wrap="nowrap" align="flex-start">
        <Box miw={0}>
          <Text size="sm" fw={600} truncate title={resource}>
            {resource ?? rule}
          </Text>
          <Text size="xs" c="dimmed" truncate>
            {resource ? `Rule ${rule}` : 'Every resource that it matches'}
          </Text>
        </Box>
        <Group role="status" aria-label="State" flex="none">
          <StateBadge state={state} held={instances[0]?.held} />
        </Group>
      </Group>
      <Progress.Root size="sm" transitionDuration={0} aria-hidden>
        {Object.entries(STATE_LOOKS).map(([name, { color }]) => (
          <Progress.Section
            key={name}
            color={`${color}.6`}
            value={(100 * counts[name as keyof typeof counts]) / (total || 1)}
          />
        ))}
      </Progress.Root>
      <Stack gap={4}>
        {listed.map((instance) => (
          <Group key={instance.id} gap="xs" wrap="nowrap" fz="xs">
            <Text inherit truncate flex={1}>
              {instance.name}
            </Text>
            <Text inherit c="dimmed">
              <NextProbe {...instance} />
            </Text>
            <Text inherit w={62} ta="right" fw={600} c={STATE_LOOKS[instance.state].color}>
              {instance.state}
            </Text>
          </Group>
        ))}
      </Stack>
      <Text
        size="xs"
        h={34}
        lineClamp={2}
        c={hold || cause ? undefined : 'dimmed'}
        title={hold?.reason ?? cause}
      >
        {hold ? (
          <HoldNote {...hold} />
        ) : (
          (cause ?? (state === 'closed' && 'Calls pass on every instance.'))
        )}
      </Text>
      <Group gap="xs" wrap="nowrap">
        {canHold && hold && <Release {...hold} />}
        {canHold &&
          (['open', 'closed'] as const)
            .filter((held) => held !== hold?.state)
            .map((held) => (
              <Button
                key={held}
                size="xs"
                variant="default"
                onClick={() => onHold({ rule, resource, state: held })}
              >
                Hold {held}
              </Button>
            ))}
        {total > 0 && (
          <Anchor component="button" size="xs" ml="auto" truncate onClick={onInspect}>
            {plural(total, 'instance')}
          </Anchor>
        )}
      </Group>
    </Stack>
  );
}
