import { Anchor, Box, Button, Group, Stack, Text } from '@mantine/core';
import { useDisclosure, useElementSize } from '@mantine/hooks';
import { Link, useParams } from '@tanstack/react-router';
import { TrendingDown } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { byName } from '../fleet/health';
import { useServerNow } from '../live/clock';
import { useLiveStates } from '../live/watch';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { activeIn, DEGRADED_COLOR, presetAt, type Active } from './active';
import { ManyDialog } from './many-dialog';
import { useFleetPresets } from './queries';
import { RecoverButton } from './recover-button';
import { Story } from './story';

type Degraded = Active & { service: string };

const BUTTON = { variant: 'white', color: DEGRADED_COLOR, size: 'xs' };

function Bar({ rows, onRecoverMany }: { rows: Degraded[]; onRecoverMany: () => void }): ReactNode {
  const environment = useEnvironment();
  const canAct = useCan('operator');
  const automated = rows.some(({ automatic }) => automatic);
  const { data = [] } = useFleetPresets(environment, automated);
  const presets = new Map(data.map((one) => [one.service, one.presets]));
  const { ref, height } = useElementSize();
  useEffect(() => {
    const { style } = document.documentElement;
    style.setProperty('--banner-height', `${height}px`);
    return () => void style.removeProperty('--banner-height');
  }, [height]);

  return (
    <>
      <Box h={height} />
      <Box
        ref={ref}
        component="section"
        aria-label="Degraded services"
        pos="fixed"
        bottom={0}
        right={0}
        left="var(--app-shell-navbar-offset, 0)"
        bg={`${DEGRADED_COLOR}.9`}
        c="white"
        style={{ zIndex: 99 }}
      >
        <Stack
          gap="xs"
          px={{ base: 'sm', sm: 'lg' }}
          py="xs"
          mah="28dvh"
          style={{ overflowY: 'auto' }}
        >
          {rows.length > 1 && (
            <Group justify="space-between" wrap="nowrap">
              <Text size="sm" fw={650}>
                {rows.length} services degraded in {environment}
              </Text>
              {canAct && (
                <Button
                  {...BUTTON}
                  variant="outline"
                  color="white"
                  flex="none"
                  onClick={onRecoverMany}
                >
                  Recover many…
                </Button>
              )}
            </Group>
          )}
          {rows.map(({ service, ...active }) => (
            <Group key={service} gap="sm" wrap="nowrap">
              <TrendingDown size={20} className="mantine-visible-from-xs" />
              <Text
                size="sm"
                fz={{ base: 'xs', sm: 'sm' }}
                flex={1}
                style={{ overflowWrap: 'anywhere' }}
              >
                <Anchor
                  inherit
                  c="inherit"
                  fw={650}
                  mr={6}
                  underline="always"
                  renderRoot={(root) => (
                    <Link
                      {...root}
                      to="/env/$environment/services/$service/degradation"
                      params={{ environment, service }}
                    />
                  )}
                >
                  {service} is degraded to level {active.level} ({active.preset})
                </Anchor>{' '}
                <Story active={active} preset={presetAt(presets.get(service), active.level)} />
              </Text>
              <RecoverButton environment={environment} service={service} {...BUTTON} />
            </Group>
          ))}
        </Stack>
      </Box>
    </>
  );
}

/**
 * What is degraded in this environment. It is fixed to the foot of the window with the newest on top,
 * so that its coming moves nothing under the pointer.
 */
export function DegradationBanner(): ReactNode {
  const environment = useEnvironment();
  const watched = useParams({ strict: false, select: (params) => params.service });
  const nowMs = useServerNow();
  const [recovering, dialog] = useDisclosure();
  const rows = [...useLiveStates(environment, watched)]
    .flatMap(([service, live]) => {
      const active = activeIn(live);
      // Instances keep an expiry by themselves, so it holds even while no news arrives.
      return active && (active.expiresAtMs ?? Infinity) > nowMs ? { ...active, service } : [];
    })
    .sort((a, b) => b.sinceMs - a.sinceMs || byName(a.service, b.service));
  return (
    <>
      {rows.length > 0 && <Bar rows={rows} onRecoverMany={dialog.open} />}
      {recovering && <ManyDialog firstLevel={0} onClose={dialog.close} />}
    </>
  );
}
