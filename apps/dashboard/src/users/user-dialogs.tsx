import { PasswordInput, Text, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import {
  createUserSchema,
  updateUserSchema,
  userRoleSchema,
  validateWith,
  type User,
  type UserRole,
} from '@spillway/contracts';
import { useState, type ReactElement } from 'react';
import { call } from '../api/client';
import { queryClient, SESSION_KEY } from '../api/query-client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction, type Action } from '../dialogs/use-action';
import { RoleInput } from './role-input';

export interface UserDialogProps {
  user: User;
  onClose: () => void;
}

function useUserAction(run: () => Promise<unknown>, message: string, onClose: () => void): Action {
  return useAction({
    run,
    refreshes: 'users',
    fields: ['username', 'password'],
    onDone: () => {
      // Admins can change their own account too.
      void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
      notifications.show({ message, color: 'teal' });
      onClose();
    },
  });
}

function update({ id }: User, fields: object): Promise<User> {
  return call(`/users/${id}`, { method: 'PATCH', body: validateWith(updateUserSchema, fields) });
}

const NEW_PASSWORD = { description: '12 characters or more', autoComplete: 'new-password' };

export function AddUser({ onClose }: { onClose: () => void }): ReactElement {
  const [user, setUser] = useState({ username: '', password: '', role: 'viewer' as UserRole });
  const { dialog, errorAt } = useUserAction(
    () => call('/users', { method: 'POST', body: validateWith(createUserSchema, user) }),
    'The user can now sign in.',
    onClose,
  );
  return (
    <ActionDialog {...dialog} title="Add a user" action="Add user" onClose={onClose}>
      <TextInput
        data-autofocus
        label="Username"
        autoComplete="off"
        value={user.username}
        error={errorAt('username')}
        onChange={({ target }) => setUser({ ...user, username: target.value })}
      />
      <PasswordInput
        {...NEW_PASSWORD}
        label="Password"
        value={user.password}
        error={errorAt('password')}
        onChange={({ target }) => setUser({ ...user, password: target.value })}
      />
      <RoleInput
        roles={userRoleSchema.options}
        value={user.role}
        onChange={(role) => setUser({ ...user, role })}
      />
    </ActionDialog>
  );
}

export function ChangeRole({ user, onClose }: UserDialogProps): ReactElement {
  const [role, setRole] = useState(user.role);
  const { dialog } = useUserAction(
    () => update(user, { role }),
    `${user.username} now has the ${role} role.`,
    onClose,
  );
  return (
    <ActionDialog
      {...dialog}
      title={`Role of ${user.username}`}
      action="Change role"
      onClose={onClose}
    >
      <RoleInput roles={userRoleSchema.options} value={role} onChange={setRole} />
    </ActionDialog>
  );
}

export function SetPassword({ user, onClose }: UserDialogProps): ReactElement {
  const [password, setPassword] = useState('');
  const { dialog, errorAt } = useUserAction(
    () => update(user, { password }),
    `${user.username} has a new password.`,
    onClose,
  );
  return (
    <ActionDialog
      {...dialog}
      title={`Password of ${user.username}`}
      action="Set password"
      onClose={onClose}
    >
      <PasswordInput
        {...NEW_PASSWORD}
        data-autofocus
        label="New password"
        value={password}
        error={errorAt('password')}
        onChange={({ target }) => setPassword(target.value)}
      />
      <Text size="sm" c="dimmed">
        They are signed out everywhere.
      </Text>
    </ActionDialog>
  );
}

export function DeleteUser({ user, onClose }: UserDialogProps): ReactElement {
  const { dialog } = useUserAction(
    () => call(`/users/${user.id}`, { method: 'DELETE' }),
    `${user.username} is deleted.`,
    onClose,
  );
  return (
    <ActionDialog
      {...dialog}
      destructive
      title={`Delete ${user.username}?`}
      action="Delete user"
      onClose={onClose}
    >
      <Text size="sm">
        They are signed out at once. What they did stays in the audit log, and tokens that they
        created keep working.
      </Text>
    </ActionDialog>
  );
}
