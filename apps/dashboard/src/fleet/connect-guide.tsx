import { Anchor, Code, Stack, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { ConnectLines } from '../tokens/connect-lines';

/** The steps that make a service appear in this environment. */
export function ConnectGuide({ service }: { service?: string }): ReactNode {
  const environment = useEnvironment();
  return (
    <Stack gap="xs" maw={640}>
      <Text size="sm">
        1.{' '}
        {useCan('admin') ? (
          <Anchor component={Link} to="/tokens" inherit underline="always">
            Create a token
          </Anchor>
        ) : (
          'Ask an admin for a token'
        )}{' '}
        with the role <Code>sdk</Code>, and set it as <Code>SPILLWAY_TOKEN</Code>.
      </Text>
      <Text size="sm">2. Add the SDK before your routes, and start the service.</Text>
      <ConnectLines environment={environment} service={service} />
    </Stack>
  );
}
