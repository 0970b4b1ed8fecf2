import { PasswordInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Fields } from '../layout/form';

export function NewPasswordInputs({ label }: { label: string }): ReactNode {
  const input = { autoComplete: 'new-password', required: true, withAsterisk: false };
  return (
    <>
      <PasswordInput
        {...input}
        name="password"
        label={label}
        description="12 characters or more"
        minLength={12}
      />
      <PasswordInput {...input} name="repeated" label="Type it again" />
    </>
  );
}

/** The fields to send, once both entries of the new password agree. */
export function confirmed({ repeated, ...fields }: Fields): Fields {
  if (repeated !== fields.password) throw new Error('The two passwords differ.');
  return fields;
}
