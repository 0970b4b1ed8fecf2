import { Code, Paper } from '@mantine/core';
import type { ServiceMap } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { Network } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Page } from '../layout/page';
import { useEnvironment } from '../shell/scope';
import { MapView } from './map-view';
import { judge } from './state';

const REFRESH_MS = 2_000;

function NoCalls(): ReactNode {
  return (
    <Paper withBorder>
      <EmptyState icon={Network} title="No calls between services yet">
        Wrap a call in <Code>spillway.guard('payments', …)</Code>, or send it through{' '}
        <Code>@spillway/sdk/fetch</Code>, and it appears here.
      </EmptyState>
    </Paper>
  );
}

export function MapPage(): ReactNode {
  const environment = useEnvironment();
  const map = useQuery({
    queryKey: ['map', environment],
    queryFn: ({ signal }) =>
      call<ServiceMap>(`/environments/${encodeURIComponent(environment)}/map`, { signal }),
    select: judge,
    refetchInterval: REFRESH_MS,
  });
  const description = (
    <>
      Calls in {environment}
      {map.data && map.isError && (
        <>
          , as they were <Ago atMs={map.dataUpdatedAt} />
        </>
      )}
    </>
  );
  return (
    <Page title="Service map" description={description}>
      <Loaded query={map}>
        {(data) => (data.calls.length > 0 ? <MapView key={environment} {...data} /> : <NoCalls />)}
      </Loaded>
    </Page>
  );
}
