import { Badge, Button, Table, Text } from '@mantine/core';
import type { Token } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { usePaged } from '../layout/paged';
import { AdminPage } from '../users/admin-page';
import { ROLES } from '../users/role-input';
import { CreateToken } from './create-token';

function RevokeToken({ token, onClose }: { token: Token; onClose: () => void }): ReactElement {
  const { dialog } = useAction({
    run: () => call(`/tokens/${token.id}`, { method: 'DELETE' }),
    refreshes: 'tokens',
    onDone: onClose,
  });
  return (
    <ActionDialog
      {...dialog}
      destructive
      title={`Revoke ${token.name}?`}
      action="Revoke token"
      onClose={onClose}
    >
      <Text size="sm">
        It stops working at once, and for good.
        {token.role === 'sdk' &&
          ' Instances that use it keep their last rules, but get no new ones.'}
      </Text>
    </ActionDialog>
  );
}

function TokenTable(): ReactElement {
  const query = useQuery({ queryKey: ['tokens'], queryFn: () => call<Token[]>('/tokens') });
  const { rows, pager } = usePaged(query.data ?? [], 50);
  const [revoking, setRevoking] = useState<Token>();

  const row = (token: Token): ReactElement => (
    <Table.Tr key={token.id}>
      <Table.Td style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={550}>
          {token.name}
        </Text>
        <Text size="xs" c="dimmed">
          {token.environment ?? 'all environments'} / {token.service ?? 'all services'}
        </Text>
      </Table.Td>
      <Table.Td>
        <Badge color={ROLES[token.role].color} miw="max-content">
          {ROLES[token.role].label}
        </Badge>
      </Table.Td>
      <Table.Td c="dimmed" visibleFrom="sm">
        <Ago atMs={token.createdAtMs} /> by {token.createdBy}
      </Table.Td>
      <Table.Td c="dimmed" visibleFrom="xs">
        {token.lastUsedAtMs === null ? 'Never' : <Ago atMs={token.lastUsedAtMs} />}
      </Table.Td>
      <Table.Td>
        <Button
          variant="subtle"
          color="red"
          size="compact-sm"
          aria-label={`Revoke ${token.name}`}
          onClick={() => setRevoking(token)}
        >
          Revoke
        </Button>
      </Table.Td>
    </Table.Tr>
  );

  return (
    <>
      <Loaded query={query}>
        {(tokens) =>
          tokens.length === 0 ? (
            <EmptyState icon={KeyRound} title="No tokens yet">
              Create one with the SDK role to connect your first service.
            </EmptyState>
          ) : (
            <Table>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>Name and scope</Table.Th>
                  <Table.Th>Role</Table.Th>
                  <Table.Th visibleFrom="sm">Created</Table.Th>
                  <Table.Th visibleFrom="xs">Last used</Table.Th>
                  <Table.Th w={100} aria-label="Actions" />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>{rows.map(row)}</Table.Tbody>
            </Table>
          )
        }
      </Loaded>
      {pager}
      {revoking && <RevokeToken token={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}

export function TokensPage(): ReactElement {
  const [creating, setCreating] = useState(false);
  return (
    <AdminPage
      title="Tokens"
      description="Credentials for services and scripts."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
          Create token
        </Button>
      }
    >
      <TokenTable />
      {creating && <CreateToken onClose={() => setCreating(false)} />}
    </AdminPage>
  );
}
