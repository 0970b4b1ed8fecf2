import { Radio, Stack } from '@mantine/core';
import type { Role } from '@spillway/contracts';
import type { ReactElement } from 'react';

export const ROLES: Record<Role, { label: string; may: string; color: string }> = {
  sdk: {
    label: 'SDK',
    may: 'Gets its rules and reports its traffic. For a service.',
    color: 'teal',
  },
  viewer: {
    label: 'Viewer',
    may: 'Sees traffic, rules and history. Changes nothing.',
    color: 'gray',
  },
  operator: {
    label: 'Operator',
    may: 'Also edits rules, holds breakers and resets keys.',
    color: 'blue',
  },
  admin: { label: 'Admin', may: 'Also manages users and tokens.', color: 'violet' },
};

interface Props<R extends Role> {
  roles: readonly R[];
  value: R;
  onChange: (role: R) => void;
}

export function RoleInput<R extends Role>({ roles, value, onChange }: Props<R>): ReactElement {
  return (
    <Radio.Group label="Role" value={value} onChange={(role) => onChange(role as R)}>
      <Stack gap="xs" mt={6}>
        {roles.map((role) => (
          <Radio
            key={role}
            value={role}
            label={ROLES[role].label}
            description={ROLES[role].may}
            styles={{ description: { marginTop: 0 } }}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}
