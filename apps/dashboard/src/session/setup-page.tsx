import { Navigate, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Form } from '../layout/form';
import { Door, enter, useLinkCode } from './door';
import { confirmed, NewPasswordInputs } from './new-password';
import { UsernameInput } from './username-input';

export function SetupPage(): ReactNode {
  const code = useLinkCode();
  const navigate = useNavigate();
  if (!code) return <Navigate to="/" replace />;
  return (
    <Door
      title="Create the first admin"
      description="This link works once. The admin can then add other users and tokens."
    >
      <Form
        submitLabel="Create admin"
        onSubmit={async (fields) => {
          await enter('/setup', { ...confirmed(fields), code });
          await navigate({ to: '/', replace: true });
        }}
      >
        <UsernameInput />
        <NewPasswordInputs label="Password" />
      </Form>
    </Door>
  );
}
