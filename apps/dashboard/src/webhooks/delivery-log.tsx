import { Badge, Box, Button, Group, Text } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import type { Delivery, Webhook } from '@spillway/contracts';
import { useMutation } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { REFRESH_MS } from '../alerts/queries';
import { call } from '../api/client';
import { plural } from '../format/figures';
import { formatSpan } from '../format/time';
import { useOlderPages } from '../history/older-pages';
import { Ago } from '../layout/ago';
import { Dialog } from '../layout/dialog';
import { EmptyState } from '../layout/empty-state';
import { ErrorAlert } from '../layout/error-alert';
import { Loaded } from '../layout/loaded';
import { useServerNow } from '../live/clock';

const COLORS = { delivered: 'teal', waiting: 'orange', failed: 'red' } as const;

function Row({ delivery, onRetry }: { delivery: Delivery; onRetry: () => void }): ReactNode {
  const { event, state, attempts, outcome, nextAttemptAtMs } = delivery;
  const waitMs = (nextAttemptAtMs ?? 0) - useServerNow();
  const place = event.service && `${event.environment} / ${event.service}`;
  const next = waitMs > 0 && `next in ${formatSpan(waitMs)}`;
  const notes = [event.type, place, outcome, plural(attempts, 'attempt'), next];
  return (
    <Group component="li" py="xs" wrap="nowrap" style={{ borderTop: '1px solid var(--line)' }}>
      <Box flex={1} miw={0} style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm">{event.summary}</Text>
        <Text size="xs" c="dimmed">
          <Ago atMs={event.atMs} /> · {notes.filter(Boolean).join(' · ')}
        </Text>
      </Box>
      {state === 'failed' && (
        <Button variant="subtle" size="compact-sm" flex="none" onClick={onRetry}>
          Send again
        </Button>
      )}
      <Badge color={COLORS[state]} flex="none">
        {state}
      </Badge>
    </Group>
  );
}

export function DeliveryLog(props: { webhook: Webhook; onClose: () => void }): ReactNode {
  const path = `/webhooks/${props.webhook.id}/deliveries`;
  const { query, pager } = useOlderPages<Delivery>(path, []);
  useInterval(() => void query.refetch({ cancelRefetch: false }), REFRESH_MS, { autoInvoke: true });
  const retry = useMutation({
    mutationFn: (id: number) => call(`${path}/${id}/retry`, { method: 'POST' }),
    onSettled: () => query.refetch(),
  });
  return (
    <Dialog size="xl" title={`Deliveries to ${props.webhook.name}`} onClose={props.onClose}>
      <ErrorAlert error={retry.error} />
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={Send} title="Nothing was sent in the last 7 days" />
          ) : (
            <Box component="ul" m={0} p={0}>
              {items.map((one) => (
                <Row key={one.id} delivery={one} onRetry={() => retry.mutate(one.id)} />
              ))}
            </Box>
          )
        }
      </Loaded>
      {pager}
    </Dialog>
  );
}
