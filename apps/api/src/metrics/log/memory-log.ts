import { MetricLog, PAGE_ENTRIES, type LogEntry, type Parcel } from './metric-log';
import { ParcelQueue } from './parcel-queue';

/** The log of a replica that runs alone. */
export class MemoryLog extends MetricLog {
  readonly name = 'memory';
  readonly isShared = false;
  readonly isOpen = true;
  private readonly queue = new ParcelQueue<LogEntry>('Postgres');

  async claim(reports: readonly string[]): Promise<boolean[]> {
    return reports.map(() => true);
  }

  async append(parcel: Parcel): Promise<void> {
    this.queue.push({ ...parcel, position: `${parcel.origin}-${parcel.serial}` });
  }

  /** A position that is not here was released, or is an earlier process's: all is after it. */
  async after(position: string): Promise<LogEntry[]> {
    const start = this.queue.parcels.findIndex((entry) => entry.position === position) + 1;
    return this.queue.parcels.slice(start, start + PAGE_ENTRIES);
  }

  async release(position: string): Promise<void> {
    const entry = this.queue.parcels.find((candidate) => candidate.position === position);
    if (entry) this.queue.removeThrough(entry.serial);
  }
}
