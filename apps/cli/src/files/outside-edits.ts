import { APPLIED, diffPolicies, revisionPageSchema } from '@spillway/contracts';
import type { Policy, PolicyChange, RevisionSummary, ServiceRef } from '@spillway/contracts';
import { z } from 'zod';
import { rest } from '../rest';
import { pathOf } from '../services';
import { storedPolicySchema, type Saved } from './saved';

const REMEMBERED = 200;

/** A user's name has no colon or capital letter, and a token's has one or the other. */
const byToken = ({ author }: RevisionSummary): boolean => /^token:|^[A-Z_]+$/.test(author);

function overlap(edit: PolicyChange, change: PolicyChange): boolean {
  if (edit.section !== change.section || edit.name !== change.name) return false;
  return edit.fields.some(({ field }) => change.fields.some((other) => other.field === field));
}

async function policyAt(ref: ServiceRef, revision: number): Promise<Policy | null> {
  if (revision === 0) return null;
  const schema = z.object({ policy: storedPolicySchema });
  return (await rest(`${pathOf(ref)}/revisions/${revision}`, schema)).policy;
}

/**
 * The revisions since the last `apply`, if `changes` would undo any of what they did. Until the
 * first `apply`, what a token saved counts as the files' own, and what a person saved does not.
 */
export async function editsUndone(
  ref: ServiceRef,
  saved: Saved,
  changes: readonly PolicyChange[],
): Promise<RevisionSummary[]> {
  if (saved.revision === 0 || changes.length === 0) return [];
  const query = `before=${saved.revision + 1}&limit=${REMEMBERED}`;
  const { items, next } = await rest(`${pathOf(ref)}/revisions?${query}`, revisionPageSchema);
  const applied = items.find(({ summary }) => summary.startsWith(`${APPLIED}. `));
  const firstByHand = items.findLast((item) => !byToken(item))?.revision ?? saved.revision + 1;
  const base = applied?.revision ?? (next === null ? firstByHand - 1 : 0);
  const edits = items.filter(({ revision }) => revision > base);
  if (edits.length === 0) return [];
  const edited = diffPolicies(await policyAt(ref, base), saved.policy);
  return edited.some((edit) => changes.some((change) => overlap(edit, change))) ? edits : [];
}
