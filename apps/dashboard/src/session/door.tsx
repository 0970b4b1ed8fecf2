import { Center, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { Session } from '@spillway/contracts';
import { useLocation } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import type { HeadedProps } from '../layout/page';
import { Brand } from '../shell/brand';
import { setSession } from './session';

/** The frame of the pages that need no session. */
export function Door({ title, description, children }: HeadedProps): ReactNode {
  useDocumentTitle(`${title} · Spillway`);
  return (
    <Center component="main" mih="90dvh" p="md">
      <Stack w="100%" maw={400} align="center" gap="lg">
        <Brand />
        <Paper withBorder shadow="xs" p="xl" w="100%">
          <Title fz="xl">{title}</Title>
          <Text c="dimmed" size="sm" mt={4} mb="md">
            {description}
          </Text>
          {children}
        </Paper>
      </Stack>
    </Center>
  );
}

/** The code of a printed link. It travels in the fragment, which no server or proxy logs. */
export function useLinkCode(): string | null {
  return useLocation({ select: ({ hash }) => new URLSearchParams(hash).get('code') });
}

/** Makes a call that sets the session cookie. */
export async function enter(path: string, body: object): Promise<void> {
  await call(path, { method: 'POST', body });
  // Read back, since a browser drops a Secure cookie that arrives over plain HTTP without a word.
  const session = await call<Session>('/session').catch(() => {
    throw new Error(
      'The browser did not keep the session cookie. Use the public URL of this server, with cookies allowed.',
    );
  });
  setSession(session);
}
