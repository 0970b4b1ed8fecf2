import { ActionIcon, Badge, Box, Button, Group, Menu, Text } from '@mantine/core';
import type { Delivery, Webhook } from '@spillway/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { EVENT_KINDS } from '../alerts/kinds';
import { call } from '../api/client';
import { Ago } from '../layout/ago';
import { ErrorAlert } from '../layout/error-alert';
import { FORMATS } from './webhook-dialog';

export type Choice = 'log' | 'edit' | 'secret' | 'remove';

function describe({ format, host, kinds, environments, services }: Webhook): string {
  return [
    `${FORMATS[format]} to ${host}`,
    kinds.map((kind) => EVENT_KINDS[kind].label).join(', ') || 'all events',
    `${environments.join(', ') || 'all environments'} / ${services.join(', ') || 'all services'}`,
  ].join(' · ');
}

function Health({ webhook: { enabled, lastAttempt, waiting } }: { webhook: Webhook }): ReactNode {
  const seen = lastAttempt?.ok ? ['teal', 'Working'] : ['red', 'Failing'];
  const [color, label] = !enabled ? ['gray', 'Off'] : lastAttempt ? seen : ['gray', 'Not used yet'];
  return (
    <Text component="div" size="xs" c="dimmed" mt={4}>
      <Badge size="sm" color={color} mr={6}>
        {label}
      </Badge>
      {lastAttempt && (
        <>
          {lastAttempt.outcome}, <Ago atMs={lastAttempt.atMs} />
        </>
      )}
      {waiting > 0 && ` · ${waiting.toLocaleString('en')} waiting`}
    </Text>
  );
}

interface Props {
  webhook: Webhook;
  onChoose: (choice: Choice) => void;
}

export function WebhookRow({ webhook, onChoose }: Props): ReactNode {
  const client = useQueryClient();
  const test = useMutation({
    mutationFn: () => call<Delivery>(`/webhooks/${webhook.id}/test`, { method: 'POST' }),
    onSettled: () => client.invalidateQueries({ queryKey: ['webhooks'] }),
  });
  return (
    <Group component="li" p="md" gap="xs" mb={-1} style={{ borderBottom: '1px solid var(--line)' }}>
      <Box flex="1 1 280px" miw={0} style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={600}>
          {webhook.name}
        </Text>
        <Text size="xs" c="dimmed">
          {describe(webhook)}
        </Text>
        <Health webhook={webhook} />
        <ErrorAlert error={test.error} />
      </Box>
      <Button variant="default" size="xs" loading={test.isPending} onClick={() => test.mutate()}>
        Send test
      </Button>
      <Button variant="default" size="xs" onClick={() => onChoose('log')}>
        Deliveries
      </Button>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={30} aria-label={`More for ${webhook.name}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => onChoose('edit')}>Edit</Menu.Item>
          <Menu.Item onClick={() => onChoose('secret')}>Replace secret</Menu.Item>
          <Menu.Item color="red" onClick={() => onChoose('remove')}>
            Delete
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}
