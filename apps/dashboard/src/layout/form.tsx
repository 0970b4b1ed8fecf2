import { Button, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ErrorAlert } from './error-alert';

export type Fields = Record<string, string>;

interface Props {
  submitLabel: string;
  color?: string;
  /** Gets the inputs' values by name. What it throws is shown in the form. */
  onSubmit: (fields: Fields) => Promise<unknown>;
  children: ReactNode;
}

/** A short form of uncontrolled inputs that makes one call. */
export function Form({ submitLabel, color, onSubmit, children }: Props): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: onSubmit, gcTime: 0 });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate(Object.fromEntries(new FormData(event.currentTarget)) as Fields);
      }}
    >
      <Stack gap="sm">
        {children}
        <ErrorAlert error={error} />
        <Button type="submit" color={color} loading={isPending} mt={4}>
          {submitLabel}
        </Button>
      </Stack>
    </form>
  );
}
