import { TextInput } from '@mantine/core';
import type { ReactElement } from 'react';

/** The first field of a form in which people give their own name. */
export function UsernameInput(): ReactElement {
  return (
    <TextInput
      name="username"
      label="Username"
      autoComplete="username"
      autoCapitalize="none"
      autoFocus
      required
      withAsterisk={false}
    />
  );
}
