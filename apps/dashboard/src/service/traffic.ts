import {
  durationMs,
  type AuditEntry,
  type AuditPage,
  type Metrics,
  type ServiceStatus,
} from '@spillway/contracts';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { call, servicePath } from '../api/client';
import type { Mark } from '../charts/series';
import { useRefetchWhenLive } from '../live/watch';
import { useService } from '../shell/scope';

export function useMetrics(range: string, resource: string | undefined): UseQueryResult<Metrics> {
  const path = `${servicePath(useService())}/metrics`;
  const metrics = useQuery({
    queryKey: ['metrics', path, range, resource],
    queryFn: ({ signal }) => call<Metrics>(path, { query: { range, resource }, signal }),
    placeholderData: keepPreviousData,
    gcTime: 5_000,
  });
  useRefetchWhenLive(metrics, metrics.data?.stepMs);
  return metrics;
}

function markOf({ atMs, action, revision, actor, summary }: AuditEntry): Mark {
  const label = action.startsWith('policy.')
    ? `rev ${revision}`
    : action
        .replace('.placed', '')
        .replace(/^(trial|shadow|drill)\.started/, '$1')
        .replace('degradation.activated', 'degraded')
        .replace(/^\w+\./, '');
  return { atMs, label, detail: `${actor}: ${summary}` };
}

/** The changes made to the service within a range, fetched again after each new one. */
export function useChangeMarks(range: string, status: ServiceStatus): Mark[] {
  const ref = useService();
  const { data = [] } = useQuery({
    // The clock is left out of the key: only a change can add a mark.
    queryKey: ['marks', ref, range, status.revision, status.live.map(({ id }) => id)],
    queryFn: async ({ signal }) => {
      const sinceMs = Math.max(0, status.atMs - durationMs(range));
      const page = await call<AuditPage>('/audit', {
        query: { ...ref, sinceMs, limit: 100 },
        signal,
      });
      return page.items.filter(({ action }) => !action.startsWith('token.')).map(markOf);
    },
    placeholderData: keepPreviousData,
    gcTime: 5_000,
  });
  return data;
}
