import { Alert, Button, Modal, Stack } from '@mantine/core';
import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Snippet } from '../layout/snippet';

interface Props {
  title: string;
  label: string;
  secret: string;
  onClose: () => void;
  /** What to do with it. */
  children: ReactNode;
}

/** Shows a secret for the only time, so no stray click or key closes it. */
export function SecretDialog({ title, label, secret, onClose, children }: Props): ReactNode {
  return (
    <Modal
      opened
      size="lg"
      title={title}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={false}
      withCloseButton={false}
    >
      <Stack gap="sm">
        <Alert color="yellow" p="sm" icon={<EyeOff size={18} />}>
          Copy it now. It cannot be shown again.
        </Alert>
        <Snippet label={label} code={secret} />
        {children}
        <Button ml="auto" onClick={onClose}>
          I have copied it
        </Button>
      </Stack>
    </Modal>
  );
}
