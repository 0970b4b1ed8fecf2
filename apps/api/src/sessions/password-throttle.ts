import { Injectable } from '@nestjs/common';
import ipaddr from 'ipaddr.js';
import { hashSecret } from '../auth/secrets';
import { Database } from '../database/database';
import { ProblemException } from '../http/problem';
import { Settings } from '../settings/settings';

/** One IPv4 address or one IPv6 /56, whatever port a proxy put after it. */
function clientOf(ip: string): string {
  const address = ip.replace(/^\[(.*)\](:\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');
  return ipaddr.isValid(address) ? ipaddr.process(address).toByteArray().slice(0, 7).join() : '';
}

/** Limits wrong passwords. It counts in Postgres, so replicas and restarts share the counts. */
@Injectable()
export class PasswordThrottle {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /**
   * Counts an attempt before `verify` runs, so that parallel guesses cannot outrun the count, and
   * takes it back if the password was right. Throws a 429 when there have been too many.
   */
  async attempt(username: string, ip: string, verify: () => Promise<boolean>): Promise<boolean> {
    const client = clientOf(ip);
    // A client meets its own limits first, so it alone cannot lock a user out.
    const limits = [
      { key: `client ${client}`, limit: 50 },
      { key: `pair ${client} ${username}`, limit: 5 },
      { key: `user ${username}`, limit: 100 },
      // Hashed, since people type their password into the wrong box.
    ].map(({ key, limit }) => ({ key: hashSecret(key), limit }));
    await this.database.passwordAttempt.deleteMany({ where: { resetsAt: { lte: new Date() } } });
    const counted: string[] = [];
    for (const { key, limit } of limits) {
      if (!(await this.count(key, limit))) {
        await this.takeBack(counted);
        throw await this.refusal(key);
      }
      counted.push(key);
    }
    const verified = await verify();
    if (verified) await this.takeBack(counted);
    return verified;
  }

  private async count(key: string, limit: number): Promise<boolean> {
    const resetsAt = new Date(Date.now() + this.settings.intervalMs('passwordWindow', 5 * 60_000));
    const rows = await this.database.$executeRaw`
      INSERT INTO password_attempts AS a (key, count, resets_at) VALUES (${key}, 1, ${resetsAt})
      ON CONFLICT (key) DO UPDATE SET count = a.count + 1 WHERE a.count < ${limit}`;
    return rows > 0;
  }

  private async takeBack(keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.database.passwordAttempt.updateMany({
        where: { key, count: { gt: 0 } },
        data: { count: { decrement: 1 } },
      });
    }
  }

  private async refusal(key: string): Promise<ProblemException> {
    const row = await this.database.passwordAttempt.findUnique({ where: { key } });
    const seconds = Math.max(1, Math.ceil(((row?.resetsAt.getTime() ?? 0) - Date.now()) / 1_000));
    return new ProblemException(429, `Too many wrong passwords. Try again in ${seconds} s.`, {
      'retry-after': String(seconds),
    });
  }
}
