import type { Session } from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { call, hasStatus } from '../api/client';
import { queryClient, SESSION_KEY } from '../api/query-client';

export const SessionContext = createContext<Session | null>(null);

/** Null when nobody is signed in. */
export function useSessionQuery(enabled = true): UseQueryResult<Session | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () =>
      call<Session>('/session').catch((error: unknown) => {
        if (hasStatus(error, 401)) return null;
        throw error;
      }),
    staleTime: 10_000,
    enabled,
  });
}

/** Changes who is signed in, and forgets all that was fetched for the one before. */
export function setSession(session: Session | null): void {
  // An answer still on its way speaks of the session before.
  void queryClient.cancelQueries({ queryKey: SESSION_KEY });
  queryClient.setQueryData(SESSION_KEY, session);
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
}

export function useSession(): Session {
  return use(SessionContext)!;
}

export function useCan(needed: 'operator' | 'admin'): boolean {
  const { role } = useSession();
  return role === 'admin' || role === needed;
}
