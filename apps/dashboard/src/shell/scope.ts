import { DEFAULT_ENVIRONMENT, type Environment, type ServiceRef } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { useParams } from '@tanstack/react-router';
import { useEffect, useMemo } from 'react';
import { call } from '../api/client';

const LAST_ENVIRONMENT = 'spillway-environment';

/** The environment in the URL. On a page that has none, the last one that this tab visited. */
export function useEnvironment(): string {
  const named = useParams({ strict: false, select: (params) => params.environment });
  useEffect(() => {
    if (named) sessionStorage.setItem(LAST_ENVIRONMENT, named);
  }, [named]);
  return named ?? sessionStorage.getItem(LAST_ENVIRONMENT) ?? DEFAULT_ENVIRONMENT;
}

export function useService(): ServiceRef {
  const { environment, service } = useParams({ from: '/shell/env/$environment/services/$service' });
  return useMemo(() => ({ environment, service }), [environment, service]);
}

export function useEnvironments(): Environment[] {
  const { data = [] } = useQuery({
    queryKey: ['environments'],
    queryFn: () => call<Environment[]>('/environments'),
    refetchInterval: 15_000,
  });
  return data;
}
