import type { Alert } from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call } from '../api/client';

export const REFRESH_MS = 2_000;

export interface Place {
  environment: string;
  /** Without it: every service. */
  service?: string;
}

export function useAlerts({ environment, service }: Place): UseQueryResult<Alert[]> {
  return useQuery({
    queryKey: ['alerts', environment],
    queryFn: ({ signal }) =>
      call<Alert[]>(`/environments/${encodeURIComponent(environment)}/alerts`, { signal }),
    select: (alerts) => alerts.filter((alert) => alert.service === (service ?? alert.service)),
    refetchInterval: REFRESH_MS,
  });
}
