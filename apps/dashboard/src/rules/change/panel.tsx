import { Badge, Box, Drawer, Group, Stack } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { useService } from '../../shell/scope';

interface PanelProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** The side panel in which a policy is changed. It covers the header, so it names the service. */
export function Panel({ title, onClose, children }: PanelProps): ReactElement {
  const { environment, service } = useService();
  return (
    <Drawer
      opened
      position="right"
      size={680}
      onClose={onClose}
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
      <Box flex={1} px="md" pb="md" pt={4} style={{ overflowY: 'auto' }}>
        <Stack>{children}</Stack>
      </Box>
      <Stack gap="xs" p="md" style={{ borderTop: '1px solid var(--line)' }}>
        {footer}
      </Stack>
    </form>
  );
}
