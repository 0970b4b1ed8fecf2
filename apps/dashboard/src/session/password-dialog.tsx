import { PasswordInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { Dialog } from '../layout/dialog';
import { Form } from '../layout/form';
import { confirmed, NewPasswordInputs } from './new-password';

export function PasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog onClose={onClose} title="Change password">
      <Form
        submitLabel="Change password"
        onSubmit={async (fields) => {
          await call('/session/password', { method: 'PUT', body: confirmed(fields) });
          notifications.show({ color: 'teal', message: 'Your password is changed.' });
          onClose();
        }}
      >
        <PasswordInput
          name="currentPassword"
          label="Current password"
          autoComplete="current-password"
          data-autofocus
          required
          withAsterisk={false}
        />
        <NewPasswordInputs label="New password" />
      </Form>
    </Dialog>
  );
}
