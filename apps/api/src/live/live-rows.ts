import type { LivePatch, LiveState } from '@spillway/contracts';

/** Times are text when the row comes through `json_agg`. */
export interface LiveRow extends Pick<LiveState, 'id' | 'kind' | 'owner' | 'reason'> {
  patch: unknown;
  since: Date | string;
  expiresAt: Date | string | null;
}

export function toLiveState(row: LiveRow): LiveState {
  const { id, kind, owner, reason, patch, since, expiresAt } = row;
  return {
    id,
    kind,
    owner,
    reason,
    patch: patch as LivePatch,
    sinceMs: new Date(since).getTime(),
    ...(expiresAt !== null && { expiresAtMs: new Date(expiresAt).getTime() }),
  };
}

/** The rows that have not expired, oldest first. */
export function inForce(rows: LiveRow[]): LiveState[] {
  const nowMs = Date.now();
  return rows
    .map(toLiveState)
    .filter(({ expiresAtMs = Infinity }) => expiresAtMs > nowMs)
    .sort((a, b) => a.sinceMs - b.sinceMs || (a.id < b.id ? -1 : 1));
}
