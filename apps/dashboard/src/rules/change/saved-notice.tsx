import { Affix, Button, Group, Notification, Stack, Text } from '@mantine/core';
import type { ServiceStatus } from '@spillway/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Check, Undo2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { plural } from '../../format/figures';
import { ErrorAlert } from '../../layout/error-alert';
import { useServiceStatus } from '../../live/watch';
import { useService } from '../../shell/scope';
import { undo } from './save';

function rollout(
  status: ServiceStatus | undefined,
  revision: number,
): { text: string; done: boolean } {
  if (!status || status.revision < revision)
    return { text: 'Waiting to hear from instances…', done: false };
  const { instances, instancesCurrent } = status;
  if (status.revision > revision)
    return { text: `Revision ${status.revision} has followed it.`, done: true };
  if (instances === 0)
    return { text: 'No instance is connected. Each gets it when it connects.', done: true };
  return {
    text: `Applied on ${instancesCurrent} of ${plural(instances, 'instance')}`,
    done: instancesCurrent === instances,
  };
}

interface Props {
  revision: number;
  onClose: () => void;
}

/** Follows a save to the instances, and offers to take it back. Key it by `revision`. */
export function SavedNotice({ revision, onClose }: Props): ReactElement {
  const ref = useService();
  const client = useQueryClient();
  const undoing = useMutation({
    mutationFn: () => undo(ref, revision),
    onSettled: () => client.invalidateQueries({ queryKey: ['policy'] }),
  });
  const { text, done } = rollout(useServiceStatus(), undoing.data?.revision ?? revision);
  return (
    <Affix
      position={{ bottom: 'calc(16px + var(--banner-height, 0px))', right: 16 }}
      zIndex={150}
      w="min(400px, 100vw - 32px)"
    >
      <Notification
        withBorder
        role="status"
        color="teal"
        icon={<Check size={18} />}
        loading={!done}
        title={undoing.data ? `Undid revision ${revision}` : `Saved as revision ${revision}`}
        onClose={onClose}
      >
        <Stack gap="xs">
          <Group justify="space-between" wrap="nowrap" gap="xs">
            <Text size="sm" c="dimmed">
              {text}
            </Text>
            {!undoing.data && (
              <Button
                size="compact-sm"
                variant="light"
                flex="none"
                leftSection={<Undo2 size={14} />}
                loading={undoing.isPending}
                onClick={() => undoing.mutate()}
              >
                Undo
              </Button>
            )}
          </Group>
          <ErrorAlert error={undoing.error} />
        </Stack>
      </Notification>
    </Affix>
  );
}
