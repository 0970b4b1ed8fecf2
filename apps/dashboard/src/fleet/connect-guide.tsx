import { Anchor, Code, Stack, Text } from '@mantine/core';
import { DEFAULT_ENVIRONMENT } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Snippet } from '../layout/snippet';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';

function connectingCode(environment: string, service: string): string {
  const options = [
    `url: ${JSON.stringify(location.origin)}`,
    'token: process.env.SPILLWAY_TOKEN',
    `service: ${JSON.stringify(service)}`,
    ...(environment === DEFAULT_ENVIRONMENT ? [] : [`environment: ${JSON.stringify(environment)}`]),
  ];
  return `import { Spillway } from "@spillway/sdk";
import { protect } from "@spillway/sdk/express";

const spillway = new Spillway({
${options.map((option) => `  ${option},`).join('\n')}
});
await spillway.ready();
app.use(protect(spillway));`;
}

/** The steps that make a service appear in this environment. */
export function ConnectGuide({ service = 'orders' }: { service?: string }): ReactNode {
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
      <Text size="sm">2. Install the SDK.</Text>
      <Snippet label="install command" code="npm install @spillway/sdk" />
      <Text size="sm">3. Add it before your routes, and start the service.</Text>
      <Snippet label="set-up code" code={connectingCode(environment, service)} />
    </Stack>
  );
}
