import { ActionIcon, Badge, Button, Menu, Table, Text } from '@mantine/core';
import type { User } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { Ellipsis, KeyRound, Plus, Shield, Trash2, Users } from 'lucide-react';
import { useState, type ComponentType, type ReactElement } from 'react';
import { call } from '../api/client';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { usePaged } from '../layout/paged';
import { useSession } from '../session/session';
import { AdminPage } from './admin-page';
import { ROLES } from './role-input';
import { AddUser, ChangeRole, DeleteUser, SetPassword, type UserDialogProps } from './user-dialogs';

const ACTIONS = [
  { label: 'Change role', icon: Shield, Dialog: ChangeRole },
  { label: 'Set password', icon: KeyRound, Dialog: SetPassword },
  { label: 'Delete', icon: Trash2, Dialog: DeleteUser, color: 'red' },
];

function UserTable(): ReactElement {
  const query = useQuery({ queryKey: ['users'], queryFn: () => call<User[]>('/users') });
  const { rows, pager } = usePaged(query.data ?? [], 50);
  const me = useSession().name;
  const [open, setOpen] = useState<{ user: User; Dialog: ComponentType<UserDialogProps> }>();

  const row = (user: User): ReactElement => (
    <Table.Tr key={user.id}>
      <Table.Td fw={550} style={{ overflowWrap: 'anywhere' }}>
        {user.username}
        {user.username === me && (
          <Text span size="sm" c="dimmed">
            {' '}
            (you)
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        <Badge color={ROLES[user.role].color} miw="max-content">
          {ROLES[user.role].label}
        </Badge>
      </Table.Td>
      <Table.Td c="dimmed" visibleFrom="xs">
        <Ago atMs={user.createdAtMs} />
      </Table.Td>
      <Table.Td>
        <Menu position="bottom-end">
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" aria-label={`Manage ${user.username}`}>
              <Ellipsis size={16} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            {ACTIONS.map(({ label, icon: Icon, Dialog, color }) => (
              <Menu.Item
                key={label}
                color={color}
                leftSection={<Icon size={14} />}
                onClick={() => setOpen({ user, Dialog })}
              >
                {label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </Table.Td>
    </Table.Tr>
  );

  return (
    <>
      <Loaded query={query}>
        {(users) =>
          users.length === 0 ? (
            <EmptyState icon={Users} title="No users yet">
              Add one for each person, so that the audit log says who did what.
            </EmptyState>
          ) : (
            <Table>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>User</Table.Th>
                  <Table.Th>Role</Table.Th>
                  <Table.Th visibleFrom="xs">Added</Table.Th>
                  <Table.Th w={60} aria-label="Actions" />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>{rows.map(row)}</Table.Tbody>
            </Table>
          )
        }
      </Loaded>
      {pager}
      {open && <open.Dialog user={open.user} onClose={() => setOpen(undefined)} />}
    </>
  );
}

export function UsersPage(): ReactElement {
  const [adding, setAdding] = useState(false);
  return (
    <AdminPage
      title="Users"
      description="The people who can sign in. A role holds in every environment."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
          Add user
        </Button>
      }
    >
      <UserTable />
      {adding && <AddUser onClose={() => setAdding(false)} />}
    </AdminPage>
  );
}
