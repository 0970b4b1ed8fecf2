import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import type { Settings } from '../settings/settings';
import { OutageLog } from './outage-log';
import { Periodic } from './periodic';

/** Any number that no other advisory lock on the database uses. */
const SEAT_LOCK = 7_480_001;
const LOCK_NOT_AVAILABLE = '55P03';
const CHECK_INTERVAL_MS = 1_000;
/** Postgres frees the lock of a replica whose host vanished, or that froze, after this long. */
const ABANDONED_AFTER_MS = 15_000;
/** Long enough for Postgres to notice that the socket of a killed process has closed. */
const LOCK_WAIT_MS = 2_000;
const ANSWER_TIMEOUT_MS = 10_000;

export const DISPLACED = 'Another replica is serving this database, and the two share no Redis';

export class SeatTakenError extends Error {
  override readonly name = 'SeatTakenError';

  constructor(hasRedis: boolean) {
    super(
      (hasRedis
        ? 'Another Spillway replica is running on this database without REDIS_URL.'
        : 'Another Spillway replica is running on this database, and this one has no REDIS_URL.') +
        ' Each would count fleet-wide limits on its own, and so admit the whole limit again.' +
        ' Give every replica the same REDIS_URL, or stop the other one first.',
    );
  }
}

/**
 * This replica's right to serve a database: an advisory lock, shared between replicas that have Redis
 * and exclusive for one that has not. It belongs to a connection, so it ends with the process.
 */
export class Seat implements OnApplicationShutdown {
  /** True while another replica holds the seat that this one lost when Postgres went away. */
  displaced = false;
  private session?: pg.Client;
  private readonly checks: Periodic;

  private constructor(private readonly settings: Settings) {
    this.checks = new Periodic(
      settings.intervalMs('seatCheck', CHECK_INTERVAL_MS),
      new OutageLog(Seat.name, "Holding this replica's lock in Postgres"),
      () => this.keep(),
    );
  }

  /** Rejects with `SeatTakenError` when this replica must not run beside one that is running. */
  static async take(settings: Settings): Promise<Seat> {
    const seat = new Seat(settings);
    // An embedded database is guarded by the lock on its folder.
    if (settings.databaseUrl === undefined) return seat;
    await seat.acquire();
    void seat.checks.run();
    return seat;
  }

  async onApplicationShutdown(): Promise<void> {
    await this.checks.stop();
    await this.session?.end();
  }

  private async keep(): Promise<void> {
    try {
      await (this.session?.query('SELECT 1') ?? this.acquire());
      this.displaced = false;
    } catch (error) {
      void this.session?.end();
      this.session = undefined;
      if (error instanceof SeatTakenError && !this.displaced) {
        this.displaced = true;
        new Logger(Seat.name).error(`${error.message} Until then this one serves no instances.`);
      }
      throw error;
    }
  }

  private async acquire(): Promise<void> {
    const hasRedis = this.settings.redisUrl !== undefined;
    const session = new pg.Client({
      connectionString: this.settings.databaseUrl,
      connectionTimeoutMillis: ANSWER_TIMEOUT_MS,
      query_timeout: ANSWER_TIMEOUT_MS,
    });
    // The next check fails on a broken connection and replaces it.
    session.on('error', () => undefined);
    try {
      await session.connect();
      await session.query(
        `SET lock_timeout = ${LOCK_WAIT_MS};
         SET idle_session_timeout = ${ABANDONED_AFTER_MS};
         SELECT pg_advisory_lock${hasRedis ? '_shared' : ''}(${SEAT_LOCK})`,
      );
      this.session = session;
    } catch (error) {
      void session.end();
      const taken = error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE;
      throw taken ? new SeatTakenError(hasRedis) : error;
    }
  }
}
