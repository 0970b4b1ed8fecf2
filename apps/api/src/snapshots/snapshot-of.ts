import { createHash } from 'node:crypto';
import { canonicalJson, type Snapshot } from '@spillway/contracts';

/** `hash` comes first, so that the start of a snapshot's JSON tells which one it is. */
export function snapshotOf({
  revision,
  policy,
  live,
  keySecret,
}: Omit<Snapshot, 'hash'>): Snapshot {
  const content = { revision, policy, live, keySecret };
  const hash = createHash('sha256').update(canonicalJson(content)).digest('hex').slice(0, 32);
  return { hash, ...content };
}

/** Of a service that Postgres does not hold. It has no key secret, so no instance is ever sent it. */
export const UNREGISTERED: Snapshot = snapshotOf({
  revision: 0,
  policy: null,
  live: [],
  keySecret: '',
});
