import { ActionIcon, Menu, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import { LockKeyhole, LogOut, Moon, Sun, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { PasswordDialog } from '../session/password-dialog';
import { setSession, useSession } from '../session/session';

export function SchemeToggle(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <ActionIcon
      variant="default"
      size={32}
      aria-label={`Use ${other} colours`}
      onClick={() => setColorScheme(other)}
    >
      {other === 'dark' ? <Moon size={16} /> : <Sun size={16} />}
    </ActionIcon>
  );
}

export function AccountMenu(): ReactNode {
  const { name, role } = useSession();
  const [changing, dialog] = useDisclosure();
  const signOut = useMutation({
    mutationFn: () => call('/session', { method: 'DELETE' }),
    onSuccess: () => setSession(null),
    onError: ({ message }) =>
      notifications.show({ color: 'red', title: 'Still signed in', message }),
  });
  return (
    <>
      <Menu position="bottom-end" shadow="md" width={220}>
        <Menu.Target>
          <ActionIcon variant="default" size={32} aria-label="Account">
            <UserRound size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label style={{ overflowWrap: 'anywhere' }}>
            {name} · {role}
          </Menu.Label>
          <Menu.Item leftSection={<LockKeyhole size={14} />} onClick={dialog.open}>
            Change password
          </Menu.Item>
          <Menu.Item leftSection={<LogOut size={14} />} onClick={() => signOut.mutate()}>
            Sign out
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {changing && <PasswordDialog onClose={dialog.close} />}
    </>
  );
}
