import { serviceId, type ServiceRef } from '@spillway/contracts';
import type { Transaction } from '../../database/database';
import { entryOf } from '../../metrics/series/groups';

/** Gives the keys of each service's silenced triggers, of all services or `only` one. */
export async function readSilences(
  tx: Transaction,
  only?: ServiceRef,
): Promise<(ref: ServiceRef) => ReadonlySet<string>> {
  const keys = new Map<string, Set<string>>();
  for (const row of await tx.triggerSilence.findMany({ where: only })) {
    entryOf(keys, serviceId(row), () => new Set()).add(row.key);
  }
  return (ref) => keys.get(serviceId(ref)) ?? new Set();
}
