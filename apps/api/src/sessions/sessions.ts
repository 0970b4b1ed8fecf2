import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import { fieldIssue, PolicyError } from '@spillway/contracts';
import type { changePasswordSchema, Role, Session, signInSchema } from '@spillway/contracts';
import type { z } from 'zod';
import { Audit } from '../audit/audit';
import { KnownCredentials } from '../auth/known-credentials';
import { EVERYTHING, type Principal } from '../auth/principal';
import { hashSecret, newSecret } from '../auth/secrets';
import { Database, type Transaction } from '../database/database';
import { Settings } from '../settings/settings';
import { NO_PASSWORD, verifyPassword } from '../users/passwords';
import { Users, type UserRow } from '../users/users';
import { PasswordThrottle } from './password-throttle';

export type SignIn = z.infer<typeof signInSchema>;
export type PasswordChange = z.infer<typeof changePasswordSchema>;

export interface OpenedSession {
  secret: string;
  lifetimeMs: number;
  session: Session;
}

@Injectable()
export class Sessions {
  constructor(
    private readonly database: Database,
    private readonly users: Users,
    private readonly throttle: PasswordThrottle,
    private readonly credentials: KnownCredentials,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  async signIn({ username, password }: SignIn, ip: string): Promise<OpenedSession> {
    const wrong = new UnauthorizedException('The username or password is wrong.');
    const passwordHash = await this.verifiedHash(username, password, ip);
    if (!passwordHash) throw wrong;
    return this.users.exclusively(async (tx) => {
      // The password may have been changed while the old one was being verified.
      const user = await tx.user.findUnique({ where: { username, passwordHash } });
      if (!user) throw wrong;
      return this.open(tx, user, `Signed in from ${ip}`);
    });
  }

  async open(tx: Transaction, user: UserRow, summary: string): Promise<OpenedSession> {
    const secret = newSecret();
    const lifetimeMs = this.settings.intervalMs('sessionLifetime', 7 * 86_400_000);
    const expiresAt = new Date(Date.now() + lifetimeMs);
    await tx.session.deleteMany({ where: { expiresAt: { lte: new Date() } } });
    await tx.session.create({ data: { hash: hashSecret(secret), userId: user.id, expiresAt } });
    await this.audit.record(tx, { actor: user.username, action: 'user.signed-in', summary });
    const session = { name: user.username, role: user.role as Role, ...EVERYTHING };
    return { secret, lifetimeMs, session };
  }

  async signOut({ id, userId }: Principal): Promise<void> {
    if (!userId) return;
    await this.database.session.deleteMany({ where: { hash: id } });
    this.credentials.forget((principal) => principal.id === id);
  }

  async changePassword(caller: Principal, change: PasswordChange, ip: string): Promise<void> {
    if (!caller.userId) throw new ForbiddenException('A token has no password.');
    if (!(await this.verifiedHash(caller.name, change.currentPassword, ip))) {
      throw new PolicyError([fieldIssue(['currentPassword'], 'is wrong')]);
    }
    await this.users.update(caller, caller.userId, { password: change.password });
  }

  /** The user's password hash, if the password fits it. An unknown name takes as long to refuse. */
  private async verifiedHash(
    username: string,
    password: string,
    ip: string,
  ): Promise<string | undefined> {
    const user = await this.database.user.findUnique({ where: { username } });
    const hash = user?.passwordHash ?? NO_PASSWORD;
    const fits = await this.throttle.attempt(username, ip, () => verifyPassword(password, hash));
    return fits ? hash : undefined;
  }
}
