import { Button, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { templatePath } from './queries';

function Question({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { dialog } = useAction({
    run: () => call(templatePath(name), { method: 'DELETE' }),
    refreshes: 'sla',
    onDone: onClose,
  });
  return (
    <ActionDialog
      {...dialog}
      destructive
      title={`Delete ${name}?`}
      action="Delete template"
      onClose={onClose}
    >
      <Text size="sm">
        Services can no longer pick it, in any environment. Old revisions that name it can still be
        restored.
      </Text>
    </ActionDialog>
  );
}

export function DeleteTemplate({ name }: { name: string }): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  return (
    <>
      <Button size="xs" variant="default" aria-label={`Delete ${name}`} onClick={open}>
        Delete
      </Button>
      {asking && <Question name={name} onClose={close} />}
    </>
  );
}
