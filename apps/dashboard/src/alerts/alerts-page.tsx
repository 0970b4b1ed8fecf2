import type { ReactNode } from 'react';
import { Page } from '../layout/page';
import { useEnvironment, useService } from '../shell/scope';
import { Firing } from './firing';
import { Signals } from './signals';
import { Timeline } from './timeline';

export function AlertsPage(): ReactNode {
  const environment = useEnvironment();
  return (
    <Page key={environment} title="Alerts" description={`Every service in ${environment}.`}>
      <Firing environment={environment} />
      <Timeline environment={environment} />
    </Page>
  );
}

export function ServiceAlertsPage(): ReactNode {
  const ref = useService();
  return (
    <>
      <Firing {...ref} />
      <Signals />
      <Timeline {...ref} />
    </>
  );
}
