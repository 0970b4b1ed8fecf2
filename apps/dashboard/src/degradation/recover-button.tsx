import { Button, type ButtonProps } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ServiceRef } from '@spillway/contracts';
import { useMutation } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { refreshWatched } from '../live/watch';
import { useCan } from '../session/session';

/** Puts a service back at level 0 with one click. A viewer gets nothing. */
export function RecoverButton(props: ServiceRef & ButtonProps): ReactNode {
  const { environment, service, ...look } = props;
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      call(`${servicePath({ environment, service })}/degradation`, { method: 'DELETE' }),
    onSuccess: () => {
      notifications.show({ color: 'teal', message: `${service} is back at level 0.` });
      return refreshWatched();
    },
    onError: ({ message }) =>
      notifications.show({
        color: 'red',
        title: `Could not recover ${service}`,
        message,
        autoClose: false,
      }),
  });
  if (!useCan('operator')) return null;
  return (
    <Button
      size="xs"
      flex="none"
      aria-label={`Recover ${service}`}
      leftSection={<Undo2 size={14} />}
      loading={isPending}
      // Another service's button can take this one's place, so a double click counts once.
      onClick={({ detail }) => detail <= 1 && mutate()}
      {...look}
    >
      Recover
    </Button>
  );
}
