import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import type { createUserSchema, updateUserSchema, User, UserRole } from '@spillway/contracts';
import type { z } from 'zod';
import { Audit } from '../audit/audit';
import { KnownCredentials } from '../auth/known-credentials';
import type { Principal } from '../auth/principal';
import { Database, type Transaction } from '../database/database';
import type { User as UserRow } from '../database/generated/client';
import { hashPassword } from './passwords';

export type { UserRow };
export type NewUser = z.infer<typeof createUserSchema>;
export type UserUpdate = z.infer<typeof updateUserSchema>;

function toUser({ id, username, role, createdAt }: UserRow): User {
  return { id, username, role: role as UserRole, createdAtMs: createdAt.getTime() };
}

@Injectable()
export class Users {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly credentials: KnownCredentials,
  ) {}

  /** A transaction during which no other changes a user, on any replica. Reads carry on. */
  exclusively<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.$transaction(async (tx) => {
      await tx.$executeRaw`LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE`;
      return work(tx);
    });
  }

  async list(): Promise<User[]> {
    return (await this.database.user.findMany({ orderBy: { username: 'asc' } })).map(toUser);
  }

  async create(actor: string, { password, ...user }: NewUser): Promise<User> {
    const passwordHash = await hashPassword(password);
    return toUser(
      await this.exclusively((tx) => this.insert(tx, actor, { ...user, passwordHash })),
    );
  }

  /** Call it within `exclusively`. */
  async insert(
    tx: Transaction,
    actor: string,
    data: Pick<UserRow, 'username' | 'role' | 'passwordHash'>,
  ): Promise<UserRow> {
    const { username, role } = data;
    if (await tx.user.findUnique({ where: { username } })) {
      throw new ConflictException(`There is already a user named ${username}.`);
    }
    const summary = `Created ${role} ${username}`;
    await this.audit.record(tx, { actor, action: 'user.created', summary });
    return tx.user.create({ data });
  }

  /** A new password ends the user's sessions, except the one that set it. */
  async update(caller: Principal, id: string, { role, password }: UserUpdate): Promise<User> {
    const passwordHash = password && (await hashPassword(password));
    const row = await this.exclusively(async (tx) => {
      const user = await this.find(tx, id);
      const edits = [];
      if (role && role !== user.role) {
        await this.keepAnAdmin(tx, user);
        edits.push(`role ${user.role} → ${role}`);
      }
      if (passwordHash) {
        await tx.session.deleteMany({ where: { userId: id, hash: { not: caller.id } } });
        edits.push('password');
      }
      if (edits.length === 0) return user;
      const summary = `Changed ${user.username} (${edits.join(', ')})`;
      await this.audit.record(tx, { actor: caller.name, action: 'user.changed', summary });
      return tx.user.update({ where: { id }, data: { role, passwordHash } });
    });
    this.credentials.forget(
      (session) =>
        session.userId === id &&
        (session.role !== row.role || (password !== undefined && session.id !== caller.id)),
    );
    return toUser(row);
  }

  async remove(actor: string, id: string): Promise<void> {
    await this.exclusively(async (tx) => {
      const user = await this.find(tx, id);
      await this.keepAnAdmin(tx, user);
      await tx.user.delete({ where: { id } });
      const summary = `Deleted ${user.role} ${user.username}`;
      await this.audit.record(tx, { actor, action: 'user.deleted', summary });
    });
    this.credentials.forget(({ userId }) => userId === id);
  }

  private async find(tx: Transaction, id: string): Promise<UserRow> {
    const user = await tx.user.findUnique({ where: { id } });
    if (!user) throw new NotFoundException('No such user.');
    return user;
  }

  private async keepAnAdmin(tx: Transaction, leaving: UserRow): Promise<void> {
    if (leaving.role !== 'admin' || (await tx.user.count({ where: { role: 'admin' } })) > 1) return;
    throw new ConflictException(`${leaving.username} is the last admin. Make another one first.`);
  }
}
