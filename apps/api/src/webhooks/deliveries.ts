import { Injectable, NotFoundException } from '@nestjs/common';
import { WEBHOOK_LIMITS, type Delivery, type DeliveryPage } from '@spillway/contracts';
import type { PageQuery } from '@spillway/contracts';
import { Database } from '../database/database';
import type { Prisma } from '../database/generated/client';
import { toPage } from '../database/page';
import { newMessageId, toEvent } from '../timeline/events';
import type { Attempt } from './post';

const WHOLE = { event: true, webhook: true } as const;
export type Parcel = Prisma.DeliveryGetPayload<{ include: typeof WHOLE }>;
type LogRow = Omit<Parcel, 'webhook'>;

function toDelivery({ id, event, state, attempts, outcome, nextAttemptAt }: LogRow): Delivery {
  const nextAttemptAtMs = state === 'waiting' ? nextAttemptAt.getTime() : null;
  return { id, event: toEvent(event), state, attempts, outcome, nextAttemptAtMs } as Delivery;
}

/** The outbox, which `publish` fills, and the log of what has left it. Times are the database's. */
@Injectable()
export class Deliveries {
  constructor(private readonly database: Database) {}

  async webhooksWithWork(): Promise<string[]> {
    const rows = await this.database.$queryRaw<{ id: string }[]>`
      SELECT id FROM webhooks w WHERE enabled AND EXISTS (
        SELECT FROM deliveries
        WHERE state = 'waiting' AND webhook_id = w.id AND next_attempt_at <= now())`;
    return rows.map(({ id }) => id);
  }

  /**
   * Takes the oldest delivery that is due and first in its lane. Unless it is settled within
   * `leaseMs` it is due again, so a replica that dies while sending loses nothing.
   */
  async claim(webhookId: string, leaseMs: number): Promise<Parcel | null> {
    const [row] = await this.database.$queryRaw<{ id: number }[]>`
      UPDATE deliveries SET attempts = attempts + 1,
        next_attempt_at = now() + ${leaseMs}::float8 * interval '1 millisecond'
      WHERE id = (
        SELECT d.id FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id AND w.enabled
        WHERE d.state = 'waiting' AND d.webhook_id = ${webhookId} AND d.next_attempt_at <= now()
          AND d.id = (
            SELECT min(id) FROM deliveries
            WHERE state = 'waiting' AND webhook_id = d.webhook_id AND lane = d.lane)
        ORDER BY d.id LIMIT 1 FOR UPDATE OF d SKIP LOCKED)
      RETURNING id`;
    return row ? this.database.delivery.findUnique({ where: row, include: WHOLE }) : null;
  }

  /** Without `retryInMs`, a failure is final. */
  async settle(parcel: Parcel, { ok, outcome }: Attempt, retryInMs?: number): Promise<Delivery> {
    const state = ok ? 'delivered' : retryInMs === undefined ? 'failed' : 'waiting';
    await this.database.$executeRaw`
      UPDATE deliveries SET state = ${state}, outcome = ${outcome},
        next_attempt_at = now() + ${retryInMs ?? 0}::float8 * interval '1 millisecond'
      WHERE id = ${parcel.id} AND state <> 'delivered'`;
    await this.database.webhook.updateMany({
      where: { id: parcel.webhookId },
      data: { lastAttempt: { atMs: Date.now(), ok, outcome } },
    });
    return toDelivery({ ...parcel, state, outcome });
  }

  /** A test is in the log but never in the outbox, nor, having no environment, on a timeline. */
  addTest(webhookId: string, actor: string): Promise<Parcel> {
    const event = { kind: 'test', type: 'webhook.test', summary: 'A test message', actor };
    return this.database.delivery.create({
      data: {
        webhook: { connect: { id: webhookId } },
        event: { create: { ...event, messageId: newMessageId(), at: new Date() } },
        lane: 'test',
        state: 'failed',
        attempts: 1,
      },
      include: WHOLE,
    });
  }

  async retry(webhookId: string, id: number): Promise<void> {
    const count = await this.database.$executeRaw`
      UPDATE deliveries SET state = 'waiting', queued_at = now(), next_attempt_at = now()
      WHERE id = ${id} AND webhook_id = ${webhookId} AND state = 'failed'`;
    if (count === 0) throw new NotFoundException('This webhook has no such failed delivery.');
  }

  async list(webhookId: string, { before, limit }: PageQuery): Promise<DeliveryPage> {
    const rows = await this.database.delivery.findMany({
      where: { webhookId, id: { lt: before } },
      include: { event: true },
      orderBy: { id: 'desc' },
      take: limit + 1,
    });
    return toPage(rows.map(toDelivery), limit, ({ id }) => id);
  }

  /** Gives up on what has waited too long or has too much behind it, and shortens the log. */
  async trim(): Promise<void> {
    await this.database.$executeRaw`
      UPDATE deliveries SET state = 'failed', outcome = concat_ws('. ', outcome, 'Given up')
      WHERE state = 'waiting' AND (queued_at < now() - interval '1 day' OR id IN (
        SELECT id FROM (
          SELECT id, row_number() OVER (PARTITION BY webhook_id ORDER BY id DESC) AS place
          FROM deliveries WHERE state = 'waiting') ranked
        WHERE place > ${WEBHOOK_LIMITS.waiting}))`;
    await this.database.$executeRaw`
      DELETE FROM deliveries WHERE state <> 'waiting' AND queued_at < now() - interval '7 days'`;
  }
}
