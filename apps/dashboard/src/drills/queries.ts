import type { Drill, DrillReport, Instance } from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call, servicePath } from '../api/client';
import { useService } from '../shell/scope';

function useRead<T>(below: string, everyMs: (data?: T) => number | false): UseQueryResult<T> {
  const path = servicePath(useService()) + below;
  return useQuery({
    queryKey: ['drills', path],
    queryFn: ({ signal }) => call<T>(path, { signal }),
    refetchInterval: ({ state }) => everyMs(state.data),
    gcTime: 0,
  });
}

export const useDrills = (): UseQueryResult<Drill[]> => useRead('/drills', () => 2_000);

export const useDrillReport = (id: string): UseQueryResult<DrillReport> =>
  useRead<DrillReport>(
    `/drills/${encodeURIComponent(id)}`,
    (report) => report?.state !== 'finished' && 1_000,
  );

/** Ten thousand instances are megabytes, so a long list is fetched less often. */
export const useInstances = (): UseQueryResult<Instance[]> =>
  useRead<Instance[]>('/instances', (all = []) => Math.max(5_000, 5 * all.length));
