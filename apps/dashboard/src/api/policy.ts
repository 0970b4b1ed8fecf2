import type { Policy } from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useService } from '../shell/scope';
import { callWithRevision, hasStatus, servicePath } from './client';

export interface SavedPolicy {
  policy: Policy;
  /** 0 while no policy is saved. */
  revision: number;
}

/** The current service's policy. The watch socket refreshes it when anyone saves. */
export function usePolicy(): UseQueryResult<SavedPolicy> {
  const ref = useService();
  return useQuery({
    queryKey: ['policy', ref.environment, ref.service],
    queryFn: async ({ signal }) => {
      try {
        const path = `${servicePath(ref)}/policy`;
        const { data, revision } = await callWithRevision<Policy>(path, { signal });
        return { policy: data, revision };
      } catch (error) {
        if (hasStatus(error, 404)) return { policy: { rules: [] }, revision: 0 };
        throw error;
      }
    },
    staleTime: 5_000,
  });
}
