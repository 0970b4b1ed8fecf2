import { performance } from 'node:perf_hooks';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Database, type Transaction } from '../database/database';
import { Settings } from '../settings/settings';
import { OutageLog } from './outage-log';
import { Periodic } from './periodic';
import { ReplicaId } from './replica-id';

const LEASE_MS = 5_000;
const RENEWALS_PER_LEASE = 5;
const FENCED_TIMEOUT_MS = 60_000;

export class NotLeaderError extends Error {
  override readonly name = 'NotLeaderError';

  constructor() {
    super('This replica is not the leader');
  }
}

/**
 * Picks one replica for periodic work, by a lease on a row in Postgres.
 *
 * The row is also the fence. Fenced work holds a key-share lock on it, which lets its owner renew the
 * lease but keeps a successor from replacing the row, so two leaders' work never interleaves.
 */
@Injectable()
export class Leader implements OnModuleInit, OnModuleDestroy {
  private readonly leaseMs: number;
  /** An embedded database has one process, which leads without asking. */
  private readonly alone: boolean;
  private readonly election: Periodic;
  private readonly jobs: Periodic[] = [];
  private leadsUntilMs = 0;

  constructor(
    settings: Settings,
    private readonly database: Database,
    private readonly replicaId: ReplicaId,
  ) {
    this.alone = settings.databaseUrl === undefined;
    this.leaseMs = settings.intervalMs('leaderLease', LEASE_MS);
    this.election = new Periodic(
      this.leaseMs / RENEWALS_PER_LEASE,
      new OutageLog(Leader.name, 'Leader election'),
      () => this.campaign(),
    );
  }

  /** A hint, which a paused process may hold too long. Only `fenced` is a guarantee. */
  get isLeader(): boolean {
    return this.alone || performance.now() < this.leadsUntilMs;
  }

  /** Runs `work` on the leader only: as soon as it leads, and then with a pause of `intervalMs`. */
  every(name: string, intervalMs: number, work: () => Promise<void>): void {
    const job = new Periodic(intervalMs, new OutageLog(Leader.name, name), async () => {
      if (this.isLeader) await work();
    });
    this.jobs.push(job);
    void job.run();
  }

  /** One transaction, refused with `NotLeaderError` unless this replica leads until it ends. */
  fenced<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.$transaction(
      async (tx) => {
        if (!this.alone) await this.fence(tx);
        return work(tx);
      },
      { timeout: FENCED_TIMEOUT_MS },
    );
  }

  async onModuleInit(): Promise<void> {
    if (!this.alone) await this.election.run();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.election, ...this.jobs].map((periodic) => periodic.stop()));
    if (this.alone || !this.isLeader) return;
    this.leadsUntilMs = 0;
    // Stepping down spares the successor a wait. If it fails, the lease runs out instead.
    await this.database.leadership
      .deleteMany({ where: { replicaId: this.replicaId.value } })
      .catch(() => undefined);
  }

  private async fence(tx: Transaction): Promise<void> {
    // The timeout has Postgres end the transaction of a leader that freezes while it holds the lock.
    const rows = await tx.$queryRaw<unknown[]>`
      SELECT set_config('idle_in_transaction_session_timeout', ${String(2 * this.leaseMs)}, true)
      FROM leadership WHERE replica_id = ${this.replicaId.value} FOR KEY SHARE`;
    if (rows.length === 0) throw new NotLeaderError();
  }

  private async campaign(): Promise<void> {
    const askedAtMs = performance.now();
    const led = this.isLeader;
    if (!led) {
      await this.database.$executeRaw`
        DELETE FROM leadership WHERE id IN
          (SELECT id FROM leadership WHERE expires_at < now() FOR UPDATE SKIP LOCKED)`;
    }
    const won = await this.database.$executeRaw`
      INSERT INTO leadership (id, replica_id, expires_at)
      VALUES (1, ${this.replicaId.value}, now() + ${this.leaseMs}::float8 * interval '1 millisecond')
      ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
      WHERE leadership.replica_id = excluded.replica_id`;
    this.leadsUntilMs = won ? askedAtMs + this.leaseMs : 0;
    if (won && !led) for (const job of this.jobs) void job.run();
  }
}
