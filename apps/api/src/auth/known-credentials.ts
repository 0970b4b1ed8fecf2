import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Role } from '@spillway/contracts';
import { Database } from '../database/database';
import { isDatabaseOutage } from '../database/outage';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';
import type { Principal } from './principal';

const IDLE_MS = 10 * 60_000;
const LAST_USED_STEP_MS = 60_000;

interface Found {
  principal: Principal;
  expiresAtMs: number;
}

interface Known extends Found {
  verifiedAtMs: number;
  usedAtMs: number;
  /** The use that the database last heard of. */
  recordedAtMs: number;
  watchers: Set<() => void>;
}

interface Row extends Omit<Principal, 'userId'> {
  role: Role;
  userId: string | null;
  expiresAt: Date | null;
}

/**
 * The tokens and sessions in use on this replica, all checked against Postgres in one query twice a
 * second. So a revocation anywhere takes hold here, and while Postgres is away they keep working.
 */
@Injectable()
export class KnownCredentials implements OnModuleInit, OnModuleDestroy {
  private readonly known = new Map<string, Known>();
  private readonly lookups = new Map<string, Promise<Known | undefined>>();
  private periodic?: Periodic;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('credentialCheck', 500);
    const log = new OutageLog(KnownCredentials.name, 'Checking credentials');
    this.periodic = new Periodic(intervalMs, log, () => this.recheck());
    void this.periodic.run();
  }

  async onModuleDestroy(): Promise<void> {
    await this.periodic?.stop();
  }

  /** With `verify`, asks Postgres even about a credential that it knows. */
  async find(hash: string, verify: boolean): Promise<Principal | undefined> {
    let known = this.trusted(hash);
    if (!known || (verify && known.principal.role !== 'sdk')) {
      known = await this.lookUp(hash).catch((error: unknown) => {
        if (isDatabaseOutage(error) && this.trusted(hash)) return this.trusted(hash);
        throw error;
      });
    }
    if (known) known.usedAtMs = Date.now();
    return known?.principal;
  }

  watch({ id, role }: Principal, listener: () => void): () => void {
    const known = this.known.get(id);
    if (known?.principal.role !== role) {
      const immediate = setImmediate(listener);
      return () => clearImmediate(immediate);
    }
    const watcher = (): void => listener();
    known.watchers.add(watcher);
    return () => void known.watchers.delete(watcher);
  }

  /** Call it after a commit that ends or changes credentials. */
  forget(matches: (principal: Principal) => boolean): void {
    for (const { principal } of this.known.values()) {
      if (matches(principal)) this.drop(principal.id);
    }
  }

  private drop(hash: string): void {
    const watchers = [...(this.known.get(hash)?.watchers ?? [])];
    this.known.delete(hash);
    for (const watcher of watchers) watcher();
  }

  private trusted(hash: string): Known | undefined {
    const known = this.known.get(hash);
    if (!known) return undefined;
    const graceMs = this.settings.intervalMs('credentialGrace', 15 * 60_000);
    const untilMs = Math.min(known.expiresAtMs, known.verifiedAtMs + graceMs);
    return Date.now() < untilMs ? known : undefined;
  }

  /** A fleet that reconnects at once shares one query. */
  private lookUp(hash: string): Promise<Known | undefined> {
    let lookup = this.lookups.get(hash);
    if (!lookup) {
      lookup = this.query([hash])
        .then((found) => this.settle(hash, found.get(hash)))
        .finally(() => this.lookups.delete(hash));
      this.lookups.set(hash, lookup);
    }
    return lookup;
  }

  private settle(hash: string, found: Found | undefined): Known | undefined {
    if (this.known.get(hash)?.principal.role !== found?.principal.role) this.drop(hash);
    if (!found) return undefined;
    const nowMs = Date.now();
    const known = this.known.get(hash) ?? { usedAtMs: nowMs, recordedAtMs: 0, watchers: new Set() };
    const settled = Object.assign(known, found, { verifiedAtMs: nowMs });
    this.known.set(hash, settled);
    return settled;
  }

  private async query(hashes: string[]): Promise<Map<string, Found>> {
    const rows = await this.database.$queryRaw<Row[]>`
      SELECT hash AS id, 'token:' || name AS name, role, environment, service,
             NULL AS "userId", NULL AS "expiresAt"
      FROM tokens WHERE hash = ANY(${hashes})
      UNION ALL
      SELECT hash, username, role, NULL, NULL, user_id, expires_at
      FROM sessions JOIN users ON users.id = user_id
      WHERE hash = ANY(${hashes}) AND expires_at > ${new Date()}`;
    return new Map(
      rows.map(({ userId, expiresAt, ...rest }) => [
        rest.id,
        {
          principal: { ...rest, userId: userId ?? undefined },
          expiresAtMs: expiresAt?.getTime() ?? Infinity,
        },
      ]),
    );
  }

  private async recheck(): Promise<void> {
    const nowMs = Date.now();
    for (const [hash, known] of this.known) {
      if (known.watchers.size > 0) known.usedAtMs = nowMs;
      if (nowMs >= known.expiresAtMs || nowMs - known.usedAtMs > IDLE_MS) this.drop(hash);
    }
    if (this.known.size === 0) return;
    const checked = [...this.known];
    const found = await this.query(checked.map(([hash]) => hash));
    for (const [hash, known] of checked) {
      // An answer from before a revocation must not bring the credential back.
      if (this.known.get(hash) === known) this.settle(hash, found.get(hash));
    }
    await this.recordUse();
  }

  private async recordUse(): Promise<void> {
    const due = [...this.known.values()].filter(
      (known) => !known.principal.userId && known.usedAtMs - known.recordedAtMs > LAST_USED_STEP_MS,
    );
    if (due.length === 0) return;
    await this.database.token.updateMany({
      where: { hash: { in: due.map(({ principal }) => principal.id) } },
      data: { lastUsedAt: new Date() },
    });
    for (const known of due) known.recordedAtMs = known.usedAtMs;
  }
}
