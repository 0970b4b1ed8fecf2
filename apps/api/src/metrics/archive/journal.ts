import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '../../database/database';
import { LOG_START, MetricLog, PAGE_ENTRIES, type Parcel } from '../log/metric-log';
import { mergeBatches, packBatch, unpackBatch, type Slice } from '../series/batch';
import { Groups } from '../series/groups';
import { floorTo, MINUTE_MS, oldestSecondMs } from '../series/time';
import { ARCHIVE_TRANSACTION, locked } from './locked';

/**
 * The log's lasting copy in Postgres. Entries and the position after them commit together, so each
 * is copied once whichever replica dies.
 */
@Injectable()
export class Journal {
  constructor(
    private readonly database: Database,
    private readonly log: MetricLog,
  ) {}

  /** Copies what is new in the log. */
  async write(): Promise<void> {
    for (;;) {
      // Read outside the transaction, so that a silent Redis holds no lock in Postgres.
      const from = await this.position(this.database);
      const entries = await this.log.after(from);
      const position = entries.at(-1)?.position;
      if (position === undefined) return;
      const rows = toRows(entries);
      const written = await locked(this.database, async (tx) => {
        if ((await this.position(tx)) !== from) return false;
        await tx.metricJournal.createMany({ data: rows });
        const cursor = { log: this.log.name, position };
        await tx.metricCursor.upsert({
          where: { log: cursor.log },
          create: cursor,
          update: cursor,
        });
        return true;
      });
      if (!written) continue;
      await this.log.release(position);
      if (entries.length < PAGE_ENTRIES) return;
    }
  }

  /** For parcels that have not entered the log and never will. */
  async rescue(parcels: readonly Parcel[]): Promise<void> {
    for (let i = 0; i < parcels.length; i += PAGE_ENTRIES) {
      const data = toRows(parcels.slice(i, i + PAGE_ENTRIES));
      await this.database.metricJournal.createMany({ data });
    }
  }

  /** The packed batches of the last 15 minutes, and where the log goes on from them. */
  read(): Promise<{ position: string; batches: Uint8Array[] }> {
    return this.database.$transaction(
      async (tx) => {
        const rows = await tx.metricJournal.findMany({
          where: { minuteMs: { gte: oldestMinuteMs() } },
          orderBy: { id: 'asc' },
        });
        return { position: await this.position(tx), batches: rows.map((row) => row.batch) };
      },
      { ...ARCHIVE_TRANSACTION, isolationLevel: 'RepeatableRead' },
    );
  }

  async prune(): Promise<void> {
    await this.database.metricJournal.deleteMany({
      where: { rolledUp: true, minuteMs: { lt: oldestMinuteMs() } },
    });
  }

  private async position(tx: Transaction): Promise<string> {
    const cursor = await tx.metricCursor.findUnique({ where: { log: this.log.name } });
    return cursor?.position ?? LOG_START;
  }
}

function oldestMinuteMs(): number {
  return floorTo(oldestSecondMs(Date.now()), MINUTE_MS);
}

function toRows(parcels: readonly Parcel[]): { minuteMs: number; batch: Buffer<ArrayBuffer> }[] {
  const { slices, sequences } = mergeBatches(parcels.map((parcel) => unpackBatch(parcel.bytes)));
  const minutes = new Groups<number, Slice>();
  for (const slice of slices) minutes.add(floorTo(slice.secondMs, MINUTE_MS), slice);
  return [...minutes].map(([minuteMs, own]) => ({
    minuteMs,
    batch: packBatch({ slices: own, sequences }),
  }));
}
