import { z } from 'zod';
import { LIMITS } from '../limits';
import type { Policy } from '../policy/policy';
import type { Rule } from '../policy/rule';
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

/** `next`, with each run of rules that `base` also holds replaced by `[from, to)` of their places there. */
export function toDelta(base: Snapshot, next: Snapshot): SnapshotEnvelope {
  if (!next.policy?.rules) return next;
  const known = new Map(base.policy?.rules?.map((rule, index) => [JSON.stringify(rule), index]));
  const rules: (Rule | [from: number, to: number])[] = [];
  for (const rule of next.policy.rules) {
    const index = known.get(JSON.stringify(rule));
    const last = rules.at(-1);
    if (index === undefined) rules.push(rule);
    else if (Array.isArray(last) && last[1] === index) last[1]++;
    else rules.push([index, index + 1]);
  }
  return { ...next, policy: { ...next.policy, rules } };
}

/**
 * Undoes `toDelta`. Unchanged rules are the very objects of `base`, so they need no second check.
 * A run that `base` does not hold is left as it is, for the reader of rules to reject.
 */
export function fromDelta(base: SnapshotEnvelope, delta: SnapshotEnvelope): SnapshotEnvelope {
  if (!delta.policy?.rules) return delta;
  const held = base.policy?.rules ?? [];
  const rules: unknown[] = [];
  for (const item of delta.policy.rules) {
    const [from, to] = Array.isArray(item) ? item : [];
    const isRun = Number.isInteger(from) && Number.isInteger(to) && from >= 0 && from < to;
    if (!isRun || to > held.length || rules.length > LIMITS.rules) rules.push(item);
    else for (let index = from; index < to; index++) rules.push(held[index]);
  }
  return { ...delta, policy: { ...delta.policy, rules } };
}
