import { z } from 'zod';
import type { Policy } from '../policy/policy';
import { liveStateSchema, type LiveState } from './live-state';

/** Policy plus live state, as pushed. */
export interface Snapshot {
  /** Of the content of every other field. Equal hashes mean equal snapshots; they have no order. */
  hash: string;
  /** 0 when no policy is saved. */
  revision: number;
  /** Null when no policy is saved, which never replaces rules that an instance holds. */
  policy: Policy | null;
  live: LiveState[];
  /** The fleet's key for hashing credential-like values before they leave an instance. */
  keySecret: string;
}

/**
 * A snapshot as it arrives. Its rules are checked one by one afterwards, because a newer server may
 * send a kind or a field that this version does not know.
 */
export const snapshotEnvelopeSchema = z.object({
  hash: z.string().min(1),
  revision: z.int().min(0),
  policy: z.looseObject({ rules: z.array(z.unknown()).optional() }).nullable(),
  live: z.array(liveStateSchema),
  keySecret: z.string(),
});
export type SnapshotEnvelope = z.infer<typeof snapshotEnvelopeSchema>;

/** `next`, with each rule that `base` also holds replaced by its index there. */
export function toDelta(base: Snapshot, next: Snapshot): SnapshotEnvelope {
  if (!next.policy?.rules) return next;
  const known = new Map(base.policy?.rules?.map((rule, index) => [JSON.stringify(rule), index]));
  const rules = next.policy.rules.map((rule) => known.get(JSON.stringify(rule)) ?? rule);
  return { ...next, policy: { ...next.policy, rules } };
}

/** Undoes `toDelta`. Unchanged rules are the very objects of `base`, so they need no second check. */
export function fromDelta(base: SnapshotEnvelope, delta: SnapshotEnvelope): SnapshotEnvelope {
  if (!delta.policy?.rules) return delta;
  const rules = delta.policy.rules.map((rule) =>
    typeof rule === 'number' ? base.policy?.rules?.[rule] : rule,
  );
  return { ...delta, policy: { ...delta.policy, rules } };
}
