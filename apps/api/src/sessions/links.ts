import { Injectable, UnauthorizedException } from '@nestjs/common';
import type { setupSchema } from '@spillway/contracts';
import type { z } from 'zod';
import { hashSecret, newSecret } from '../auth/secrets';
import { Database, type Prisma, type Transaction } from '../database/database';
import { Settings } from '../settings/settings';
import { hashPassword, NO_PASSWORD } from '../users/passwords';
import { Users, type UserRow } from '../users/users';
import { Sessions, type OpenedSession } from './sessions';

export type Setup = z.infer<typeof setupSchema>;

/** Also the dashboard page that spends the link. */
type Purpose = 'setup' | 'sign-in';

const spent = (): UnauthorizedException =>
  new UnauthorizedException('This link has been used or has expired.');

/** One-time links, printed for whoever runs the server. */
@Injectable()
export class Links {
  constructor(
    private readonly database: Database,
    private readonly users: Users,
    private readonly sessions: Sessions,
    private readonly settings: Settings,
  ) {}

  /** The link's path. Its code is in the fragment, which reaches no access log. */
  async create(purpose: Purpose): Promise<string> {
    const code = newSecret();
    const expiresAt = new Date(Date.now() + this.settings.intervalMs('linkLifetime', 86_400_000));
    await this.database.linkCode.deleteMany({ where: { expiresAt: { lte: new Date() } } });
    await this.database.linkCode.create({ data: { hash: hashSecret(code), purpose, expiresAt } });
    return `/${purpose}#code=${code}`;
  }

  /** A setup link, if nobody has any other way in. */
  async createForSetup(): Promise<string | undefined> {
    if (this.settings.adminToken || (await this.firstAdmin(this.database))) return undefined;
    return this.create('setup');
  }

  async setUp({ code, username, password }: Setup): Promise<OpenedSession> {
    // Checked before hashing, so that a caller without the code costs little.
    await this.check(code, 'setup');
    const passwordHash = await hashPassword(password);
    return this.users.exclusively(async (tx) => {
      await this.spend(tx, code, 'setup');
      if (await this.firstAdmin(tx)) throw spent();
      const user = await this.users.insert(tx, username, { username, passwordHash, role: 'admin' });
      return this.sessions.open(tx, user, 'Signed in with the setup link');
    });
  }

  /** Signs in as the first admin. If there is none it makes `demo`, who has no password. */
  async signIn(code: string): Promise<OpenedSession> {
    await this.check(code, 'sign-in');
    return this.users.exclusively(async (tx) => {
      await this.spend(tx, code, 'sign-in');
      const demo = { username: 'demo', passwordHash: NO_PASSWORD, role: 'admin' };
      const user = (await this.firstAdmin(tx)) ?? (await this.users.insert(tx, 'Spillway', demo));
      return this.sessions.open(tx, user, 'Signed in with a one-time link');
    });
  }

  private firstAdmin(tx: Transaction): Promise<UserRow | null> {
    return tx.user.findFirst({ where: { role: 'admin' }, orderBy: { createdAt: 'asc' } });
  }

  private async check(code: string, purpose: Purpose): Promise<void> {
    if ((await this.database.linkCode.count({ where: usable(code, purpose) })) === 0) throw spent();
  }

  private async spend(tx: Transaction, code: string, purpose: Purpose): Promise<void> {
    if ((await tx.linkCode.deleteMany({ where: usable(code, purpose) })).count === 0) throw spent();
  }
}

function usable(code: string, purpose: Purpose): Prisma.LinkCodeWhereInput {
  return { hash: hashSecret(code), purpose, expiresAt: { gt: new Date() } };
}
