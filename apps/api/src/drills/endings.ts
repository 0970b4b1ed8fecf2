import { describeInjection, DRILL_WATCH_MS } from '@spillway/contracts';
import type { Drill, LiveState } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import type { Outcome } from '../services/service-store';

type End = NonNullable<Drill['end']>;
type Entries = Outcome<unknown>['entries'];

const ACTOR = 'Spillway';

const SUMMARIES: Record<End['how'], string> = {
  completed: 'Drill completed',
  halted: 'Drill halted',
  stopped: 'Drill stopped',
  unwatched: 'Drill abandoned',
};

/** The end of a drill whose condition was last seen to hold at `watchedAt`, and not since. */
export function lapse(watchedAt: Date): End {
  return {
    atMs: watchedAt.getTime() + DRILL_WATCH_MS,
    how: 'unwatched',
    why: `The condition could not be judged for ${DRILL_WATCH_MS / 1_000} s: no call was reported, or part of the control plane was away`,
  };
}

/** The one way in which a drill ends. Call it inside a change to the service. */
export async function endDrill(
  tx: Transaction,
  { id, patch }: LiveState,
  end: End,
  actor = ACTOR,
): Promise<Entries> {
  await tx.liveState.deleteMany({ where: { id } });
  await tx.drill.updateMany({ where: { id }, data: { end } });
  const summary = `${SUMMARIES[end.how]}: ${describeInjection(patch.drill!)}`;
  const reason = end.how === 'stopped' ? undefined : end.why;
  return [{ actor, action: `drill.${end.how}`, summary, reason }];
}

export function stopDrill(tx: Transaction, state: LiveState, actor: string): Promise<Entries> {
  const end = { atMs: Date.now(), how: 'stopped', why: `${actor} stopped it` } as const;
  return endDrill(tx, state, end, actor);
}

/** Instances gave up early on a drill that nobody watched, however late that is noticed. */
export async function expireDrill(tx: Transaction, state: LiveState): Promise<Entries> {
  const row = await tx.drill.findUnique({ where: { id: state.id }, select: { watchedAt: true } });
  const lapsed = row && lapse(row.watchedAt);
  const due = { atMs: state.expiresAtMs!, how: 'completed', why: 'Its time was up' } as const;
  return endDrill(tx, state, lapsed && lapsed.atMs < due.atMs ? lapsed : due);
}
