import { Injectable } from '@nestjs/common';
import type { AuditPage, AuditQuery } from '@spillway/contracts';
import { contains, EVERYTHING, withinScope, type Principal } from '../auth/principal';
import { Database, type Transaction } from '../database/database';
import { toPage } from '../database/page';
import { eventOfEntry, publish } from '../timeline/events';

export interface NewAuditEntry {
  actor: string;
  action: string;
  summary: string;
  environment?: string;
  service?: string;
  reason?: string;
  revision?: number;
}

/** These name no service, and are part of the story of every service in their environment. */
const ENVIRONMENT_SHADOW = { service: null, action: { startsWith: 'shadow.' } };

const SEARCHED_FIELDS = ['actor', 'action', 'summary', 'reason'] as const;

@Injectable()
export class Audit {
  constructor(private readonly database: Database) {}

  /**
   * Pass the transaction of the change, so that the two commit together. An entry that names an
   * environment also goes to its timeline and to webhooks.
   */
  async record(tx: Transaction | Database, entry: NewAuditEntry): Promise<void> {
    await tx.auditEntry.create({ data: { ...entry, at: new Date() }, select: { id: true } });
    if (entry.environment) await publish(tx, eventOfEntry(entry));
  }

  async list(reader: Principal, query: AuditQuery): Promise<AuditPage> {
    const { environment, service, search, sinceMs, before, limit } = query;
    const seesAll = reader.role === 'admin' && contains(reader, EVERYTHING);
    // Prisma passes LIKE's wildcards through.
    const text = { contains: search?.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' } as const;
    const rows = await this.database.auditEntry.findMany({
      where: {
        AND: [
          { environment, id: { lt: before } },
          service ? { OR: [{ service }, ENVIRONMENT_SHADOW] } : {},
          withinScope(reader),
          seesAll ? {} : { OR: [{ service: { not: null } }, ENVIRONMENT_SHADOW] },
          sinceMs ? { at: { gte: new Date(Math.min(sinceMs, Date.UTC(9999, 0))) } } : {},
          search ? { OR: SEARCHED_FIELDS.map((field) => ({ [field]: text })) } : {},
        ],
      },
      orderBy: { id: 'desc' },
      take: limit + 1,
    });
    const entries = rows.map(({ at, ...entry }) => ({ ...entry, atMs: at.getTime() }));
    return toPage(entries, limit, ({ id }) => id);
  }
}
