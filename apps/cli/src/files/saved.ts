import { canonicalJson, type Policy, type ServiceRef } from '@spillway/contracts';
import { z } from 'zod';
import { bodyOf, notSpillway, send } from '../rest';
import { findServices, pathOf } from '../services';

export interface Saved {
  /** 0 until a policy is saved. */
  revision: number;
  policy: Policy | null;
}

/** A newer server may know fields that this command does not. They must not be lost on the way. */
export const storedPolicySchema = z.looseObject({}) as z.ZodType as z.ZodType<Policy>;

export async function fetchSaved(ref: ServiceRef): Promise<Saved> {
  const response = await send(`${pathOf(ref)}/policy`, { accept: 404 });
  const revision = Number(/"(\d+)"/.exec(response.headers.get('etag') ?? '')?.[1]);
  if (Number.isNaN(revision)) throw notSpillway(response);
  const policy = await bodyOf(response, storedPolicySchema);
  return { revision, policy: response.ok ? policy : null };
}

/** The policies of the named services, or of all that have one. Each names its service. */
export async function fetchPolicies(
  environment: string,
  names: readonly string[],
): Promise<(Policy & { service: string })[]> {
  const policies = [];
  for (const { service } of await findServices(environment, names)) {
    const { policy } = await fetchSaved({ environment, service });
    if (policy) policies.push({ version: 1 as const, service, ...policy });
    else if (names.length > 0) throw new Error(`${service} has no policy in ${environment}`);
  }
  if (policies.length === 0) throw new Error(`no service has a policy in ${environment}`);
  return policies;
}

/** An SLA that names no version of its template stays on the one that the service is on. */
export function pinnedTo(saved: Policy | null, policy: Policy): Policy {
  const { sla } = policy;
  if (!sla || sla.templateVersion || sla.template !== saved?.sla?.template) return policy;
  return { ...policy, sla: { ...sla, templateVersion: saved.sla.templateVersion } };
}

function meaningOf({ version, service, ...sections }: Policy): string {
  const filled = Object.entries(sections).filter(([, part]) => Object.keys(part ?? {}).length > 0);
  return canonicalJson(Object.fromEntries(filled));
}

/** Whether saving `policy` over `saved` would change nothing but its heading or an empty section. */
export function meansTheSame(saved: Policy | null, policy: Policy): boolean {
  return saved !== null && meaningOf(saved) === meaningOf(pinnedTo(saved, policy));
}
