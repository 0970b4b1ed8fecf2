import type { Comparison, ExperimentMetrics, ExperimentStatus } from '@spillway/contracts';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect } from 'react';
import { call, servicePath } from '../api/client';
import { useRefetchWhenLive } from '../live/watch';
import { useService } from '../shell/scope';

/** Below the service's path. */
export function experimentPath(name: string): string {
  return `/experiments/${encodeURIComponent(name)}`;
}

function useRead<T>(below: string, range?: string): UseQueryResult<T> {
  const path = servicePath(useService()) + below;
  return useQuery({
    queryKey: ['experiments', path, range],
    queryFn: ({ signal }) => call<T>(path, { query: { range }, signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function useExperiments(revision: number): UseQueryResult<ExperimentStatus[]> {
  const query = useRead<ExperimentStatus[]>('/experiments');
  useRefetchWhenLive(query, 2_000);
  const { refetch } = query;
  useEffect(() => void refetch(), [refetch, revision]);
  return query;
}

export function useComparison(name: string): UseQueryResult<Comparison> {
  const query = useRead<Comparison>(experimentPath(name));
  useRefetchWhenLive(query);
  return query;
}

export function useGroupMetrics(name: string, range: string): UseQueryResult<ExperimentMetrics> {
  const query = useRead<ExperimentMetrics>(`${experimentPath(name)}/metrics`, range);
  useRefetchWhenLive(query, query.data?.stepMs);
  return query;
}
