import { DEFAULT_ENVIRONMENT } from '@spillway/contracts';
import type { ReactElement } from 'react';
import { Snippet } from '../layout/snippet';

interface Props {
  environment?: string;
  service?: string;
}

/** The lines that connect an Express service, given a token in `SPILLWAY_TOKEN`. */
export function ConnectLines({
  environment = DEFAULT_ENVIRONMENT,
  service = 'my-service',
}: Props): ReactElement {
  const code = `// npm install @spillway/sdk
import { Spillway } from "@spillway/sdk";
import { protect } from "@spillway/sdk/express";

const spillway = new Spillway({
  url: ${JSON.stringify(location.origin)},
  token: process.env.SPILLWAY_TOKEN,
  environment: ${JSON.stringify(environment)},
  service: ${JSON.stringify(service)},
});
await spillway.ready();
app.use(protect(spillway));`;
  return <Snippet label="connection code" code={code} />;
}
