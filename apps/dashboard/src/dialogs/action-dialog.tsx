import { Button, Group, Modal, Stack } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { ErrorAlert } from '../layout/error-alert';
import { useReturnFocus } from './use-return-focus';

interface Props {
  title: string;
  /** The label of the button that acts. */
  action: string;
  destructive?: boolean;
  pending?: boolean;
  error?: Error | null;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A question or a short form with one action. It is open for as long as it is rendered. */
export function ActionDialog(props: Props): ReactElement {
  const { title, action, destructive, pending, error = null, onSubmit, children } = props;
  useReturnFocus();
  // Closing would not stop the action, only hide its result.
  const onClose = (): void => {
    if (!pending) props.onClose();
  };
  return (
    <Modal opened title={title} onClose={onClose} closeOnClickOutside={false} zIndex={250}>
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit();
        }}
      >
        <Stack>
          {children}
          <ErrorAlert error={error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" color={destructive ? 'red' : undefined} loading={pending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
