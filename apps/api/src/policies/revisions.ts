import { Injectable, NotFoundException } from '@nestjs/common';
import { diffPolicies } from '@spillway/contracts';
import type { PageQuery, Policy, Revision, RevisionPage, ServiceRef } from '@spillway/contracts';
import { Database, type Transaction } from '../database/database';
import { toPage } from '../database/page';

const SUMMARY = { revision: true, author: true, reason: true, summary: true, createdAt: true };

function withTime<T>({
  createdAt,
  ...rest
}: T & { createdAt: Date }): Omit<T, 'createdAt'> & { atMs: number } {
  return { ...rest, atMs: createdAt.getTime() };
}

/** Reads a policy's history, which never changes once written. */
@Injectable()
export class Revisions {
  constructor(private readonly database: Database) {}

  async list(ref: ServiceRef, { before, limit }: PageQuery): Promise<RevisionPage> {
    const rows = await this.database.revision.findMany({
      where: { ...ref, revision: { lt: before } },
      select: SUMMARY,
      orderBy: { revision: 'desc' },
      take: limit + 1,
    });
    return toPage(rows.map(withTime), limit, ({ revision }) => revision);
  }

  async read(ref: ServiceRef, revision: number): Promise<Revision> {
    const row = await this.database.revision.findFirst({
      where: { ...ref, revision },
      select: { ...SUMMARY, policy: true },
    });
    if (!row) throw new NotFoundException(`${ref.service} has no revision ${revision}.`);
    const policy = JSON.parse(row.policy) as Policy;
    const before = await this.policyAt(this.database, ref, revision - 1);
    return { ...withTime(row), policy, changes: diffPolicies(before, policy) };
  }

  async policyAt(tx: Transaction, ref: ServiceRef, revision: number): Promise<Policy | null> {
    const row = await tx.revision.findFirst({ where: { ...ref, revision } });
    return row && (JSON.parse(row.policy) as Policy);
  }
}
