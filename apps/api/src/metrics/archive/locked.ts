import type { Database, Transaction } from '../../database/database';

const ARCHIVE_LOCK = 7_480_003;

export const ARCHIVE_TRANSACTION = { maxWait: 10_000, timeout: 60_000 };

/**
 * One transaction that no other writer of metrics overlaps. Counting once rests on this rather than
 * on leading, so a replica that starts or stops may write too.
 */
export function locked<T>(database: Database, work: (tx: Transaction) => Promise<T>): Promise<T> {
  return database.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${ARCHIVE_LOCK}::bigint)`;
    return work(tx);
  }, ARCHIVE_TRANSACTION);
}
