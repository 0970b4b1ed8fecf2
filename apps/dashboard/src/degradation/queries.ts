import type { Degradation } from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call, servicePath } from '../api/client';
import { useRefetchWhenLive } from '../live/watch';
import { useService } from '../shell/scope';

export function fleetDegradationPath(environment: string): string {
  return `/environments/${encodeURIComponent(environment)}/degradation`;
}

/** The services that have presets. The list is never kept, since a preview must not be old. */
export function useFleetPresets(
  environment: string,
  enabled = true,
): UseQueryResult<Degradation[]> {
  return useQuery({
    queryKey: ['degradation', environment],
    queryFn: ({ signal }) => call<Degradation[]>(fleetDegradationPath(environment), { signal }),
    enabled,
    refetchInterval: 10_000,
    gcTime: 0,
  });
}

/** The current service's triggers, live. */
export function useTriggerStates(): Degradation['triggers'] | undefined {
  const path = `${servicePath(useService())}/degradation`;
  const query = useQuery({
    queryKey: ['degradation', path],
    queryFn: ({ signal }) => call<Degradation>(path, { signal }),
    gcTime: 0,
  });
  useRefetchWhenLive(query);
  return query.error ? undefined : query.data?.triggers;
}
