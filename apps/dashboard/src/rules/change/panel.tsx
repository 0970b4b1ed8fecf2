import { Badge, Box, Drawer, Group, Stack, Text } from '@mantine/core';
import { useBlocker } from '@tanstack/react-router';
import type { ReactElement, ReactNode } from 'react';
import { ActionDialog } from '../../dialogs/action-dialog';
import { useReturnFocus } from '../../dialogs/use-return-focus';
import { useService } from '../../shell/scope';

const ALWAYS = (): boolean => true;

interface PanelProps {
  title: string;
  onClose: () => void;
  /** While it is dirty, the panel asks before it closes, the page changes or the tab goes. */
  draft?: { dirty: boolean; forget: () => void };
  children: ReactNode;
}

/** The side panel in which a policy is changed. It covers the header, so it names the service. */
export function Panel({ title, onClose, draft, children }: PanelProps): ReactElement {
  const { environment, service } = useService();
  useReturnFocus();
  const blocker = useBlocker({
    shouldBlockFn: ALWAYS,
    withResolver: true,
    disabled: !draft?.dirty,
  });
  return (
    <Drawer
      opened
      position="right"
      size={680}
      onClose={onClose}
      closeOnEscape={blocker.status === 'idle'}
      closeButtonProps={{ 'aria-label': 'Close' }}
      title={
        <Group gap="xs" component="span" fw={600} style={{ overflowWrap: 'anywhere' }}>
          {title}
          <Badge component="span" variant="light" tt="none">
            {environment} / {service}
          </Badge>
        </Group>
      }
      styles={{
        content: { display: 'flex', flexDirection: 'column', overflow: 'hidden' },
        body: { flex: 1, minHeight: 0, padding: 0 },
      }}
    >
      {children}
      {blocker.status === 'blocked' && (
        <ActionDialog
          destructive
          title="Discard your changes?"
          action="Discard"
          onClose={blocker.reset}
          onSubmit={() => {
            draft?.forget();
            blocker.proceed();
          }}
        >
          <Text size="sm">They have not been saved.</Text>
        </ActionDialog>
      )}
    </Drawer>
  );
}

interface FormProps {
  header?: ReactNode;
  footer: ReactNode;
  onSubmit?: () => void;
  children: ReactNode;
}

/** A panel's content, which scrolls between a header and a footer that stay in sight. */
export function PanelForm({ header, footer, onSubmit, children }: FormProps): ReactElement {
  return (
    <form
      noValidate
      style={{ height: '100%', display: 'flex', flexDirection: 'column' }}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    >
      {header && (
        <Box px="md" pb="sm">
          {header}
        </Box>
      )}
      <Box tabIndex={0} flex={1} px="md" pb="md" pt={4} style={{ overflowY: 'auto' }}>
        <Stack>{children}</Stack>
      </Box>
      <Stack gap="xs" p="md" style={{ borderTop: '1px solid var(--line)' }}>
        {footer}
      </Stack>
    </form>
  );
}
