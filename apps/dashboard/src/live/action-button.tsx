import { Button, type ButtonProps } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useCan } from '../session/session';
import { refreshWatched } from './watch';

interface Props extends ButtonProps {
  /** What it does, to what: "Recover shop". */
  label: string;
  /** Gives the words that say it is done. */
  run: () => Promise<string>;
}

/** Changes live state with one click. A viewer gets nothing. */
export function ActionButton({ label, run, ...look }: Props): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: run,
    onSuccess: (message) => {
      notifications.show({ color: 'teal', message });
      return refreshWatched();
    },
    onError: ({ message }) =>
      notifications.show({
        color: 'red',
        title: `Could not ${label[0]!.toLowerCase()}${label.slice(1)}`,
        message,
        autoClose: false,
      }),
  });
  if (!useCan('operator')) return null;
  return (
    <Button
      size="xs"
      flex="none"
      aria-label={label}
      loading={isPending}
      // Another service's button can take this one's place, so a double click counts once.
      onClick={({ detail }) => detail <= 1 && mutate()}
      {...look}
    />
  );
}
