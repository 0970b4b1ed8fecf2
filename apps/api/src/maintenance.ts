import { existsSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import type { BackupSummary } from '@spillway/contracts';
import { Audit } from './audit/audit';
import { newSecret } from './auth/secrets';
import { dump } from './backup/dump';
import { restore, verifyBackup } from './backup/restore';
import { openDatabase, type Database } from './database/database';
import { Settings } from './settings/settings';
import { hashPassword } from './users/passwords';

/** Work on the database itself, for whoever can reach it. It needs no server and no token. */
export class Maintenance {
  private readonly settings: Settings;

  constructor(
    place: { dataDir: string } | { databaseUrl: string },
    private readonly actor: string,
  ) {
    this.settings = new Settings({ ...place, env: {} });
  }

  backup(file: FileHandle): Promise<BackupSummary> {
    return this.withExisting(async (database) => {
      const summary = await dump(database, file);
      if (Object.values(summary.tables).some((rows) => rows > 0)) return summary;
      throw new Error('That database holds no Spillway data. Is it the one that the server uses?');
    });
  }

  async restore(file: FileHandle, replace: boolean): Promise<BackupSummary> {
    // A bad file must not leave a new database behind.
    await verifyBackup(file);
    return this.withDatabase((database) => restore(database, file, { actor: this.actor, replace }));
  }

  /** Gives a user a new random password, ends their sessions, and lifts every sign-in lockout. */
  async resetPassword(username: string): Promise<string> {
    const password = newSecret();
    const passwordHash = await hashPassword(password);
    await this.withExisting((database) =>
      database.$transaction(async (tx) => {
        if (
          (await tx.user.updateMany({ where: { username }, data: { passwordHash } })).count === 0
        ) {
          const admins = await tx.user.findMany({ where: { role: 'admin' }, take: 20 });
          const names = admins.map((admin) => admin.username).join(', ');
          const hint = names ? `Admins: ${names}` : 'With no admin, a start prints a setup link';
          throw new Error(`There is no user named ${username}. ${hint}.`);
        }
        await tx.session.deleteMany({ where: { user: { username } } });
        await tx.passwordAttempt.deleteMany();
        const summary = `Reset the password of ${username}`;
        await new Audit(database).record(tx, {
          actor: this.actor,
          action: 'user.changed',
          summary,
        });
      }),
    );
    return password;
  }

  private async withExisting<T>(work: (database: Database) => Promise<T>): Promise<T> {
    const { databaseUrl, dataDir } = this.settings;
    if (databaseUrl || existsSync(join(dataDir, 'postgres'))) return this.withDatabase(work);
    throw new Error(`There is no Spillway database in ${dataDir}.`);
  }

  private async withDatabase<T>(work: (database: Database) => Promise<T>): Promise<T> {
    const { database, close } = await openDatabase(this.settings);
    return work(database).finally(close);
  }
}
