import { shippedTemplate, statedRules, withTemplate } from '@spillway/contracts';
import type {
  DeclaredSla,
  Policy,
  Sla,
  SlaOverview,
  SlaTemplate,
  TemplateUser,
} from '@spillway/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { call, servicePath } from '../api/client';
import { usePolicy } from '../api/policy';
import { useService } from '../shell/scope';

const REFRESH_MS = 5_000;

export const templatePath = (name: string): string => `/sla-templates/${encodeURIComponent(name)}`;

export const slaPath = (environment: string): string =>
  `/environments/${encodeURIComponent(environment)}/sla`;

export function useSlaOverview(environment: string): UseQueryResult<SlaOverview> {
  return useQuery({
    queryKey: ['sla', 'overview', environment],
    queryFn: ({ signal }) => call<SlaOverview>(slaPath(environment), { signal }),
    refetchInterval: 2 * REFRESH_MS,
  });
}

/** For a service that has declared an SLA, as of its policy's `revision`. */
export function useDeclaredSla(revision: number): UseQueryResult<DeclaredSla> {
  const path = `${servicePath(useService())}/sla`;
  return useQuery({
    queryKey: ['sla', 'service', path, revision],
    queryFn: ({ signal }) => call<DeclaredSla>(path, { signal }),
    refetchInterval: REFRESH_MS,
  });
}

export function useTemplates(): UseQueryResult<SlaTemplate[]> {
  return useQuery({
    queryKey: ['sla', 'templates'],
    queryFn: ({ signal }) => call<SlaTemplate[]>('/sla-templates', { signal }),
  });
}

/** The list is never kept, since a preview must not be old. */
export function useTemplateUsers(
  environment: string,
  name: string,
): UseQueryResult<TemplateUser[]> {
  const path = `${slaPath(environment)}/templates/${encodeURIComponent(name)}/services`;
  return useQuery({
    queryKey: ['sla', 'users', path],
    queryFn: ({ signal }) => call<TemplateUser[]>(path, { signal }),
    enabled: name !== '',
    gcTime: 0,
  });
}

/** The version that a declaration is pinned to. Undefined until it is known. */
export function usePinnedTemplate(sla: Sla | undefined): SlaTemplate | undefined {
  const { template: name = '', templateVersion: version } = sla ?? {};
  const shipped = version === undefined ? undefined : shippedTemplate(name, version);
  const { data } = useQuery({
    queryKey: ['sla-template', name, version],
    queryFn: ({ signal }) => call<SlaTemplate>(templatePath(name), { query: { version }, signal }),
    enabled: version !== undefined && !shipped,
    staleTime: Infinity,
  });
  return shipped ?? data;
}

const NO_POLICY: Policy = {};
/** Shared between components, so that what is derived from one is derived once. */
const runnables = new WeakMap<Policy, Policy>();

/** The current service's policy as it is pushed to instances. */
export function useRunnablePolicy(): Policy {
  const policy = usePolicy().data?.policy ?? NO_POLICY;
  const template = usePinnedTemplate(policy.sla);
  if (template && !runnables.has(policy)) runnables.set(policy, withTemplate(policy, template));
  return runnables.get(policy) ?? policy;
}

/** The current service's policy for showing, never for saving: with what its SLA generates. */
export function useShownPolicy(): Policy {
  const whole = useRunnablePolicy();
  return useMemo(() => {
    const own = whole.rules ?? [];
    const generated = statedRules(whole).slice(0, -own.length || undefined);
    return { ...whole, sla: undefined, rules: [...own, ...generated] };
  }, [whole]);
}
