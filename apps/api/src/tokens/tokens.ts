import { Injectable, NotFoundException } from '@nestjs/common';
import type { CreatedToken, createTokenSchema, Role, Token } from '@spillway/contracts';
import type { z } from 'zod';
import { Audit } from '../audit/audit';
import { KnownCredentials } from '../auth/known-credentials';
import { contains, describeScope, outOfScope, withinScope } from '../auth/principal';
import type { Principal, Scope } from '../auth/principal';
import { hashSecret, newSecret } from '../auth/secrets';
import { Database } from '../database/database';

export type NewToken = z.infer<typeof createTokenSchema>;

const describe = (token: Scope & { name: string; role: string }): string =>
  `${token.role} token "${token.name}" for ${describeScope(token)}`;

/** An admin with a scope sees, makes and revokes only tokens that reach no further than it does. */
@Injectable()
export class Tokens {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly credentials: KnownCredentials,
  ) {}

  async list(admin: Principal): Promise<Token[]> {
    const rows = await this.database.token.findMany({
      where: withinScope(admin),
      omit: { hash: true },
      orderBy: { createdAt: 'desc' },
    });
    return rows.map(({ role, createdAt, lastUsedAt, ...token }) => ({
      ...token,
      role: role as Role,
      createdAtMs: createdAt.getTime(),
      lastUsedAtMs: lastUsedAt?.getTime() ?? null,
    }));
  }

  async create(admin: Principal, request: NewToken): Promise<CreatedToken> {
    const { name, role, environment = null, service = null } = request;
    if (!contains(admin, { environment, service })) throw outOfScope(admin);
    // The prefix lets a secret scanner recognise one.
    const token = `spw_${newSecret()}`;
    return this.database.$transaction(async (tx) => {
      const row = await tx.token.create({
        data: { name, role, environment, service, hash: hashSecret(token), createdBy: admin.name },
      });
      const summary = `Created ${describe(row)}`;
      await this.audit.record(tx, { actor: admin.name, action: 'token.created', summary });
      return { id: row.id, token };
    });
  }

  async revoke(admin: Principal, id: string): Promise<void> {
    const { hash } = await this.database.$transaction(async (tx) => {
      const where = { id, ...withinScope(admin) };
      const row = await tx.token.findFirst({ where });
      const { count } = await tx.token.deleteMany({ where });
      if (!row || count === 0) throw new NotFoundException('No such token.');
      const summary = `Revoked ${describe(row)}`;
      await this.audit.record(tx, { actor: admin.name, action: 'token.revoked', summary });
      return row;
    });
    this.credentials.forget((principal) => principal.id === hash);
  }
}
