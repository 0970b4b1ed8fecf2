import { Text } from '@mantine/core';
import { useBlocker } from '@tanstack/react-router';
import type { ReactElement } from 'react';
import { ActionDialog } from '../../dialogs/action-dialog';

const ALWAYS = (): boolean => true;

/** While rendered, asks before the editor closes, the page changes or the tab goes. */
export function LeaveGuard({ onDiscard }: { onDiscard: () => void }): ReactElement | null {
  const blocker = useBlocker({ shouldBlockFn: ALWAYS, withResolver: true });
  if (blocker.status === 'idle') return null;
  const discard = (): void => {
    onDiscard();
    blocker.proceed();
  };
  return (
    <ActionDialog
      destructive
      title="Discard your changes?"
      action="Discard"
      onSubmit={discard}
      onClose={blocker.reset}
    >
      <Text size="sm">They have not been saved.</Text>
    </ActionDialog>
  );
}
