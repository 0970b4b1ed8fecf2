import { Box, Button, Text } from '@mantine/core';
import type { Webhook, WebhookSecret } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { Plus, Webhook as WebhookIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { REFRESH_MS } from '../alerts/queries';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { SecretDialog } from '../dialogs/secret-dialog';
import { useAction } from '../dialogs/use-action';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { useSearchParams } from '../shell/search-params';
import { AdminPage } from '../users/admin-page';
import { DeliveryLog } from './delivery-log';
import { WebhookDialog } from './webhook-dialog';
import { WebhookRow } from './webhook-row';

const QUESTIONS = {
  secret: {
    question: 'Replace the secret of',
    action: 'Replace secret',
    path: '/secret',
    method: 'POST',
    text: 'The receiver cannot verify messages until it has the new one. Those that it refuses with 400 meanwhile are not retried: send them again from Deliveries.',
  },
  remove: {
    question: 'Delete',
    action: 'Delete webhook',
    path: '',
    method: 'DELETE',
    text: 'Its delivery log goes with it, and what is waiting is not sent.',
  },
} as const;

type Task =
  { choice: 'edit'; webhook?: Webhook } | { choice: keyof typeof QUESTIONS; webhook: Webhook };

interface ConfirmProps extends Extract<Task, { webhook: Webhook }> {
  onClose: () => void;
  onDone: (secret: WebhookSecret | undefined) => void;
}

function Confirm({ choice, webhook, onClose, onDone }: ConfirmProps): ReactNode {
  const { question, action, path, method, text } = QUESTIONS[choice];
  const { dialog } = useAction({
    run: () => call<WebhookSecret | undefined>(`/webhooks/${webhook.id}${path}`, { method }),
    refreshes: 'webhooks',
    onDone,
  });
  return (
    <ActionDialog
      {...dialog}
      destructive
      title={`${question} ${webhook.name}?`}
      action={action}
      onClose={onClose}
    >
      <Text size="sm">{text}</Text>
    </ActionDialog>
  );
}

function WebhookList({ onTask }: { onTask: (task: Task) => void }): ReactNode {
  const [{ log }, setSearch] = useSearchParams<'log' | 'before'>();
  const query = useQuery({
    queryKey: ['webhooks'],
    queryFn: () => call<Webhook[]>('/webhooks'),
    refetchInterval: REFRESH_MS,
  });
  const logged = query.data?.find(({ id }) => id === log);
  return (
    <Loaded query={query}>
      {(webhooks) =>
        webhooks.length === 0 ? (
          <EmptyState icon={WebhookIcon} title="No webhooks yet">
            Add one to send alerts, changes and scale signals to Slack or to a receiver of your own.
          </EmptyState>
        ) : (
          <Box component="ul" m={0} p={0}>
            {webhooks.map((webhook) => (
              <WebhookRow
                key={webhook.id}
                webhook={webhook}
                onChoose={(choice) =>
                  choice === 'log' ? setSearch({ log: webhook.id }) : onTask({ choice, webhook })
                }
              />
            ))}
            {logged && (
              <DeliveryLog
                webhook={logged}
                onClose={() => setSearch({ log: undefined, before: undefined })}
              />
            )}
          </Box>
        )
      }
    </Loaded>
  );
}

export function WebhooksPage(): ReactNode {
  const [task, setTask] = useState<Task>();
  const [made, setMade] = useState<WebhookSecret>();
  const onDone = (secret?: WebhookSecret): void => {
    setTask(undefined);
    setMade(secret);
  };
  const ends = { onDone, onClose: () => onDone() };
  return (
    <AdminPage
      title="Webhooks"
      description="Where alerts, changes and scale signals are sent."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => setTask({ choice: 'edit' })}>
          Add webhook
        </Button>
      }
    >
      <WebhookList onTask={setTask} />
      {task?.choice === 'edit' && <WebhookDialog webhook={task.webhook} {...ends} />}
      {task && task.choice !== 'edit' && <Confirm {...task} {...ends} />}
      {made && (
        <SecretDialog
          title="Signing secret"
          label="secret"
          secret={made.secret}
          onClose={ends.onClose}
        >
          <Text size="sm">
            With it, any Standard Webhooks library verifies that a message came from this server.
            Slack does not need it.
          </Text>
        </SecretDialog>
      )}
    </AdminPage>
  );
}
