import type { Policy, Revision, SaveResult, ServiceRef } from '@spillway/contracts';
import { call, callWithRevision, servicePath } from '../../api/client';
import type { SavedPolicy } from '../../api/policy';
import { mergePolicies } from './merge';

export interface Write {
  /** Below the service's path. */
  path: string;
  method: 'PUT' | 'POST' | 'DELETE';
  body?: object;
}

export function rulePath(name: string): string {
  return `/rules/${encodeURIComponent(name)}`;
}

/** Every write names the revision it was made from, so none overwrites work that was not seen. */
export function save(
  ref: ServiceRef,
  { path, ...write }: Write,
  ifMatch: number,
  reason: string,
  tryFor?: string,
): Promise<SaveResult> {
  return call(servicePath(ref) + path, {
    ...write,
    ifMatch,
    query: { reason: reason.trim() || undefined, try: tryFor },
  });
}

export function fetchRevision(ref: ServiceRef, revision: number): Promise<Revision> {
  return call(`${servicePath(ref)}/revisions/${revision}`);
}

/** The policy as it was just before `revision` was saved. */
export async function fetchPolicyBefore(ref: ServiceRef, revision: number): Promise<Policy> {
  return revision > 1 ? (await fetchRevision(ref, revision - 1)).policy : { rules: [] };
}

export async function fetchLatest(ref: ServiceRef): Promise<SavedPolicy> {
  const { data, revision } = await callWithRevision<Policy>(`${servicePath(ref)}/policy`);
  return { policy: data, revision };
}

/** Takes back what one revision did, and nothing that was saved after it. */
export async function undo(ref: ServiceRef, revision: number): Promise<SaveResult> {
  const [before, saved, latest] = await Promise.all([
    fetchPolicyBefore(ref, revision),
    fetchRevision(ref, revision),
    fetchLatest(ref),
  ]);
  const { merged, conflicts } = mergePolicies(saved.policy, before, latest.policy);
  if (conflicts.length > 0) {
    throw new Error(`Not undone: ${conflicts.join(', ')} has been changed again since your save.`);
  }
  const write: Write = { method: 'PUT', path: '/policy', body: merged };
  return save(ref, write, latest.revision, `Undo revision ${revision}`);
}
