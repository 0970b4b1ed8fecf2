import { Center, Loader, PasswordInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Navigate } from '@tanstack/react-router';
import { useEffect, useRef, type ReactNode } from 'react';
import { ErrorAlert } from '../layout/error-alert';
import { Form } from '../layout/form';
import { Door, enter, useLinkCode } from './door';
import { useSessionQuery } from './session';
import { UsernameInput } from './username-input';

export function SignInForm({ linkError }: { linkError?: Error | null }): ReactNode {
  return (
    <Door title="Sign in" description="New server? Open the link that it printed when it started.">
      <Form submitLabel="Sign in" onSubmit={(fields) => enter('/session', fields)}>
        <ErrorAlert error={linkError} />
        <UsernameInput />
        <PasswordInput
          name="password"
          label="Password"
          autoComplete="current-password"
          required
          withAsterisk={false}
        />
      </Form>
    </Door>
  );
}

export function SignInPage(): ReactNode {
  const code = useLinkCode();

  const link = useMutation({ mutationFn: (code: string) => enter('/session/link', { code }) });
  const { mutate } = link;
  const session = useSessionQuery(!code || link.isError);

  // A code works once, so it must be sent once, however often the effect runs.
  const sent = useRef<string>(null);
  useEffect(() => {
    if (code && sent.current !== code) mutate((sent.current = code));
  }, [code, mutate]);

  if (session.isLoading || (code && (link.isIdle || link.isPending))) {
    return (
      <Center mih="90dvh">
        <Loader aria-label="Signing in" />
      </Center>
    );
  }
  return session.data ? <Navigate to="/" replace /> : <SignInForm linkError={link.error} />;
}
