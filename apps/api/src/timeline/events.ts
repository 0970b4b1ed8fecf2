import { randomUUID } from 'node:crypto';
import type { TimelineEvent } from '@spillway/contracts';
import type { NewAuditEntry } from '../audit/audit';
import type { Transaction } from '../database/database';
import type { Event as EventRow } from '../database/generated/client';

export type NewEvent = Pick<TimelineEvent, 'kind' | 'type' | 'actor' | 'summary'> &
  Partial<Pick<TimelineEvent, 'environment' | 'service' | 'reason' | 'revision' | 'alert'>>;

/** The alert that a service has for as long as it is degraded. */
export const LEVEL_ALERT = { key: 'level', severity: 'warning' } as const;

const STILL_DEGRADED = ['degradation.activated', 'degradation.lowered'];

export function eventOfEntry({ action: type, ...entry }: NewAuditEntry): NewEvent {
  if (!type.startsWith('degradation.')) return { ...entry, type, kind: 'change' };
  const state = STILL_DEGRADED.includes(type) ? 'firing' : 'resolved';
  return { ...entry, type, kind: 'level', alert: { ...LEVEL_ALERT, state } };
}

export function toEvent({ id, at, messageId, ...row }: EventRow): TimelineEvent {
  return { id, atMs: at.getTime(), ...row } as TimelineEvent;
}

export const newMessageId = (): string => `msg_${randomUUID()}`;

/**
 * Puts an event on the timeline and in the outbox of each webhook that wants it. Pass the
 * transaction of its cause, so that all three commit together.
 */
export async function publish(tx: Transaction, event: NewEvent): Promise<void> {
  const { kind, type, actor, summary, environment = null, service = null } = event;
  const { reason = null, revision = null, alert } = event;
  // The lock passes over a webhook that is being deleted, which would else fail the cause.
  await tx.$executeRaw`
    WITH event AS (
      INSERT INTO events
        (message_id, at, kind, type, environment, service, actor, summary, reason, revision, alert)
      VALUES (${newMessageId()}, ${new Date()}, ${kind}, ${type}, ${environment}, ${service},
        ${actor}, ${summary}, ${reason}, ${revision}, ${alert ? JSON.stringify(alert) : null}::jsonb)
      RETURNING *)
    INSERT INTO deliveries (webhook_id, event_id, lane)
    SELECT w.id, e.id, concat_ws('/', e.kind, e.environment, e.service)
    FROM event e, webhooks w
    WHERE w.enabled
      AND (cardinality(w.kinds) = 0 OR e.kind = ANY (w.kinds))
      AND (cardinality(w.environments) = 0 OR e.environment = ANY (w.environments))
      AND (cardinality(w.services) = 0 OR e.service IS NULL OR e.service = ANY (w.services))
    FOR KEY SHARE OF w`;
}
