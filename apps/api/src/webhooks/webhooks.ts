import { isDeepStrictEqual } from 'node:util';
import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import { WEBHOOK_LIMITS } from '@spillway/contracts';
import type { ChangeWebhook, CreateWebhook, Webhook, WebhookSecret } from '@spillway/contracts';
import { Audit } from '../audit/audit';
import { Database, type Transaction } from '../database/database';
import type { Webhook as WebhookRow } from '../database/generated/client';
import { newSigningSecret } from './post';

/** Where events are sent. URLs and secrets go in, and only the courier reads them again. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  async list(): Promise<Webhook[]> {
    const rows = await this.database.webhook.findMany({
      omit: { secret: true },
      include: { _count: { select: { deliveries: { where: { state: 'waiting' } } } } },
      orderBy: [{ name: 'asc' }, { id: 'asc' }],
    });
    return rows.map(
      ({ url, _count, ...row }) =>
        ({ ...row, host: new URL(url).host, waiting: _count.deliveries }) as Webhook,
    );
  }

  async find(id: string, tx: Transaction = this.database): Promise<WebhookRow> {
    const row = await tx.webhook.findUnique({ where: { id } });
    if (!row) throw new NotFoundException('No such webhook.');
    return row;
  }

  create(actor: string, settings: CreateWebhook): Promise<WebhookSecret> {
    return this.inTurn(async (tx) => {
      if ((await tx.webhook.count()) >= WEBHOOK_LIMITS.webhooks) {
        throw new ConflictException(`A server holds at most ${WEBHOOK_LIMITS.webhooks} webhooks.`);
      }
      const summary = `Created webhook "${settings.name}"`;
      await this.audit.record(tx, { actor, action: 'webhook.created', summary });
      const data = { ...settings, secret: newSigningSecret() };
      return tx.webhook.create({ data, select: { id: true, secret: true } });
    });
  }

  change(actor: string, id: string, data: ChangeWebhook & { secret?: string }): Promise<void> {
    return this.inTurn(async (tx) => {
      const old = await this.find(id, tx);
      const fields = Object.entries(data)
        .filter(([field, value]) => !isDeepStrictEqual(value, old[field as keyof WebhookRow]))
        .map(([field]) => field);
      if (fields.length === 0) return;
      await tx.webhook.update({ where: { id }, data, select: { id: true } });
      const summary = `Changed webhook "${old.name}" (${fields.join(', ')})`;
      await this.audit.record(tx, { actor, action: 'webhook.changed', summary });
    });
  }

  async replaceSecret(actor: string, id: string): Promise<WebhookSecret> {
    const secret = newSigningSecret();
    await this.change(actor, id, { secret });
    return { id, secret };
  }

  remove(actor: string, id: string): Promise<void> {
    return this.inTurn(async (tx) => {
      const summary = `Deleted webhook "${(await this.find(id, tx)).name}"`;
      await tx.webhook.deleteMany({ where: { id } });
      await this.audit.record(tx, { actor, action: 'webhook.deleted', summary });
    });
  }

  /** Edits take turns, across replicas. The lock holds up neither readers nor `publish`. */
  private inTurn<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.$transaction(async (tx) => {
      await tx.$executeRaw`LOCK TABLE webhooks IN SHARE ROW EXCLUSIVE MODE`;
      return work(tx);
    });
  }
}
