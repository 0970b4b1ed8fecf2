import { Anchor, Badge, Box, Button, Group, Text, ThemeIcon } from '@mantine/core';
import type { Alert, AlertKind } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { BellOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { Ago } from '../layout/ago';
import { ErrorAlert } from '../layout/error-alert';
import { Loaded } from '../layout/loaded';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { useSteadyOrder } from '../layout/steady-order';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { EVENT_KINDS, SEVERITY_COLORS } from './kinds';
import { useAlerts, type Place } from './queries';

/** Where to act on each. */
const PAGES = {
  'burn-rate': '/env/$environment/services/$service/sla',
  p99: '/env/$environment/services/$service/sla',
  breaker: '/env/$environment/services/$service',
  'stale-rules': '/env/$environment/services/$service/instances',
  level: '/env/$environment/services/$service/degradation',
} as const satisfies Record<AlertKind, string>;

const NOTES = {
  firing: '',
  clearing: ' · Calm now, and resolves if that lasts',
  'no-data': ' · No data, so it stays as it is',
};

const ROW = { px: 'md', py: 'sm', style: { borderTop: '1px solid var(--line)' } } as const;

function Dismiss({ alert, onClose }: { alert: Alert; onClose: () => void }): ReactNode {
  const path = servicePath({ environment: useEnvironment(), service: alert.service });
  const { dialog } = useAction({
    run: () => call(`${path}/alerts/${encodeURIComponent(alert.key)}`, { method: 'DELETE' }),
    refreshes: 'alerts',
    onDone: onClose,
  });
  return (
    <ActionDialog {...dialog} title="Dismiss this alert?" action="Dismiss" onClose={onClose}>
      <Text size="sm">
        There is no data to tell whether this still holds for {alert.service}: “{alert.summary}”.
        Webhooks are told that it is resolved, and it fires anew if it is seen again.
      </Text>
    </ActionDialog>
  );
}

function Row(props: { alert: Alert; ended: boolean; onDismiss: () => void }): ReactNode {
  const { service, kind, severity, summary, sinceMs, state } = props.alert;
  const params = { environment: useEnvironment(), service };
  const color = props.ended ? 'teal' : SEVERITY_COLORS[severity];
  const canDismiss = useCan('operator') && state === 'no-data' && !props.ended;
  const Icon = EVENT_KINDS[kind].icon;
  return (
    <Group component="li" wrap="nowrap" gap="sm" {...ROW}>
      <ThemeIcon color={color} size={34} variant={state === 'firing' ? 'filled' : 'light'}>
        <Icon size={18} />
      </ThemeIcon>
      <Box flex={1} miw={0} style={{ overflowWrap: 'anywhere' }}>
        <Anchor
          size="sm"
          display="block"
          fw={600}
          c="inherit"
          renderRoot={(root) => <Link {...root} to={PAGES[kind]} params={params} />}
        >
          {service}: {summary}
        </Anchor>
        <Text component="div" size="xs" c="dimmed">
          <Badge size="sm" color={color} mr={6}>
            {props.ended ? 'resolved' : severity}
          </Badge>
          Began <Ago atMs={sinceMs} />
          {!props.ended && NOTES[state]}
        </Text>
      </Box>
      {canDismiss && (
        <Button variant="default" size="compact-sm" flex="none" onClick={props.onDismiss}>
          Dismiss
        </Button>
      )}
    </Group>
  );
}

export function Firing(place: Place): ReactNode {
  const query = useAlerts(place);
  const keyOf = ({ service, key }: Alert): string => `${service}/${key}`;
  const { items, isGone, region } = useSteadyOrder(query.data ?? [], keyOf);
  const { rows, pager } = usePaged(items, 20);
  const [dismissing, setDismissing] = useState<Alert>();
  return (
    <Section title="Firing now" flush>
      {query.data && <ErrorAlert error={query.error} />}
      <Loaded query={query}>
        {() =>
          rows.length === 0 ? (
            <Group wrap="nowrap" gap="sm" {...ROW}>
              <ThemeIcon color="teal" variant="light" size={34}>
                <BellOff size={18} />
              </ThemeIcon>
              <div>
                <Text size="sm" fw={600}>
                  No alert is firing
                </Text>
                <Text size="xs" c="dimmed">
                  Breakers, levels and stale rules are always watched; P99 and burn rate once a
                  service declares an SLA.
                </Text>
              </div>
            </Group>
          ) : (
            <Box component="ul" m={0} p={0} {...region}>
              {rows.map((alert) => (
                <Row
                  key={keyOf(alert)}
                  alert={alert}
                  ended={isGone(alert)}
                  onDismiss={() => setDismissing(alert)}
                />
              ))}
            </Box>
          )
        }
      </Loaded>
      {pager}
      {dismissing && <Dismiss alert={dismissing} onClose={() => setDismissing(undefined)} />}
    </Section>
  );
}
