import type { Policy } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import type { Outcome, ServiceState } from '../services/service-store';
import { describe, hasBreaker } from './live-states';

/** Ends the holds whose breaker `policy` lacks, so that a later one of that name starts free. */
export async function endOrphanedHolds(
  tx: Transaction,
  { live }: ServiceState,
  policy: Policy,
  actor: string,
): Promise<Outcome<unknown>['entries']> {
  const orphans = live.filter(
    ({ kind, patch: { hold } }) => kind === 'hold' && hold && !hasBreaker(policy, hold.rule),
  );
  if (orphans.length === 0) return [];
  await tx.liveState.deleteMany({ where: { id: { in: orphans.map(({ id }) => id) } } });
  return orphans.map((state) => ({
    actor,
    action: 'hold.released',
    summary: `Ended with its breaker: ${describe(state)}`,
  }));
}
