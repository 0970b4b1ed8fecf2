// Each way in which an alert's row changes, with the event that tells of it.
import type { AlertKind, ServiceRef, Severity } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import { storable } from '../database/storable';
import { publish } from '../timeline/events';
import type { Condition } from './conditions';

export const AUTOMATION = 'Spillway';

/** Instances choose the names in a summary, and Postgres cannot store every string. */
const asSummary = (text: string): string => storable(text.slice(0, 500));

export async function fire(
  tx: Transaction,
  ref: ServiceRef,
  { key, kind, severity }: Condition,
  text: string,
): Promise<void> {
  const summary = asSummary(text);
  const episode = { kind, severity, summary, since: new Date(), resolvedAt: null };
  await tx.alert.upsert({
    where: { environment_service_key: { ...ref, key } },
    create: { ...ref, key, ...episode },
    update: episode,
  });
  const event = { ...ref, kind, actor: AUTOMATION, summary };
  await publish(
    tx,
    kind === 'scale'
      ? { ...event, type: `scale.${key.split(':')[0]}` }
      : { ...event, type: 'alert.fired', alert: { key, severity, state: 'firing' } },
  );
}

/** False if it was not firing. A scale signal ends in silence, and can then be sent again. */
export async function resolve(
  tx: Transaction,
  ref: ServiceRef,
  key: string,
  cause: { actor: string; reason: string },
): Promise<boolean> {
  const [row] = await tx.alert.updateManyAndReturn({
    where: { ...ref, key, resolvedAt: null },
    data: { resolvedAt: new Date() },
  });
  if (!row || row.kind === 'scale') return row !== undefined;
  await publish(tx, {
    ...ref,
    ...cause,
    kind: row.kind as AlertKind,
    type: 'alert.resolved',
    summary: row.summary,
    alert: { key, severity: row.severity as Severity, state: 'resolved' },
  });
  return true;
}
