import {
  DASHBOARD_SOCKET_PATH,
  type Fleet,
  type LiveState,
  type ServiceLive,
  type ServiceRef,
  type ServiceStatus,
} from '@spillway/contracts';
import { useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import { call, servicePath } from '../api/client';
import type { SavedPolicy } from '../api/policy';
import { queryClient, SESSION_KEY } from '../api/query-client';
import { useService } from '../shell/scope';
import { setServerTime } from './clock';
import { keepWatching } from './socket';

const POLL_MS = 2_000;

/** REST gives the first answer. From then on the socket writes to the same cache entry. */
function watchQuery<T extends Fleet | ServiceStatus>(
  environment: string,
  service?: string,
): UseQueryOptions<T> {
  const path = service
    ? `${servicePath({ environment, service })}/status`
    : `/environments/${encodeURIComponent(environment)}/services`;
  return {
    queryKey: ['watch', environment, service],
    queryFn: async ({ signal }) => {
      const data = await call<T>(path, { signal });
      setServerTime(data.atMs);
      return data;
    },
    staleTime: POLL_MS,
    // Figures from a page that was left minutes ago must not pass for live ones.
    gcTime: 5_000,
  };
}

function refreshStalePolicy({ environment, service }: ServiceRef, revision: number): void {
  const queryKey = ['policy', environment, service];
  const held = queryClient.getQueryData<SavedPolicy>(queryKey);
  if (held?.revision === revision) return;
  void queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
}

export interface Connection {
  /** True while the socket is down and REST is polled instead. */
  dropped: boolean;
  /** On the browser's clock; 0 before the first answer. */
  updatedAtMs: number;
}

/** Keeps the fleet, or one service's status, live. The shell calls it once. */
export function useWatch(environment: string, service: string | undefined): Connection {
  const [dropped, setDropped] = useState(false);
  const { data, dataUpdatedAt } = useQuery({
    ...watchQuery(environment, service),
    refetchInterval: dropped && POLL_MS,
  });

  useEffect(() => {
    const url = new URL(DASHBOARD_SOCKET_PATH, location.origin.replace(/^http/, 'ws'));
    url.search = String(new URLSearchParams({ environment, ...(service && { service }) }));
    return keepWatching(url, {
      onMessage(message) {
        const latest = message.type === 'fleet' ? message.fleet : message.status;
        setServerTime(latest.atMs);
        queryClient.setQueryData(watchQuery(environment, service).queryKey, latest);
        setDropped(false);
      },
      onDrop() {
        setDropped(true);
        void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
      },
    });
  }, [environment, service]);

  useEffect(() => {
    if (service && data && 'revision' in data) {
      refreshStalePolicy({ environment, service }, data.revision);
    }
  }, [environment, service, data]);

  return { dropped, updatedAtMs: dataUpdatedAt };
}

export function useFleet(environment: string): UseQueryResult<Fleet> {
  return useQuery(watchQuery<Fleet>(environment));
}

/** Each service's live state. While the socket carries one service, the others are polled. */
export function useLiveStates(
  environment: string,
  watched: string | undefined,
): Map<string, LiveState[]> {
  const { data: others = [] } = useQuery({
    queryKey: ['watch', environment, undefined, 'live'],
    queryFn: ({ signal }) =>
      call<ServiceLive[]>(`/environments/${encodeURIComponent(environment)}/live`, { signal }),
    enabled: Boolean(watched),
    refetchInterval: 2 * POLL_MS,
    gcTime: 5_000,
  });
  const { data } = useQuery(watchQuery(environment, watched));
  const services =
    data && 'services' in data ? data.services : [...others, ...(data ? [data] : [])];
  return new Map(services.map(({ service, live }) => [service, live]));
}

/** After an action, so that no figures from before it pass for its result. */
export function refreshWatched(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['watch'] });
}

export function useStatusQuery(): UseQueryResult<ServiceStatus> {
  const { environment, service } = useService();
  return useQuery(watchQuery<ServiceStatus>(environment, service));
}

export function useServiceStatus(): ServiceStatus | undefined {
  return useStatusQuery().data;
}

/** Refetches on each new status, or once a step where a step is longer than a second. */
export function useRefetchWhenLive(query: Pick<UseQueryResult, 'refetch'>, stepMs = 1_000): void {
  const atMs = useServiceStatus()?.atMs ?? 0;
  const beat = stepMs > 1_000 ? Math.floor(atMs / Math.min(stepMs, 15_000)) : atMs;
  const refetch = useEffectEvent(() => void query.refetch({ cancelRefetch: false }));
  useEffect(() => refetch(), [beat]);
}
