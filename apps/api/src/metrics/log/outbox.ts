import { Injectable } from '@nestjs/common';
import { Bus } from '../../bus/bus';
import { ReplicaId } from '../../replicas/replica-id';
import { packBatch, type Batch } from '../series/batch';
import { MetricLog, type Parcel } from './metric-log';
import { ParcelQueue } from './parcel-queue';

/** Announces that the log has grown. */
export const APPENDED_TOPIC = 'metrics.appended';

/** This replica's batches on their way into the log. They wait here while Redis is away. */
@Injectable()
export class Outbox {
  private readonly queue = new ParcelQueue<Parcel>('Redis');
  private serial = 0;
  /** The log may hold this parcel even if it never said so. */
  private offeredSerial = 0;
  private sending: Promise<void> | undefined;

  constructor(
    private readonly log: MetricLog,
    private readonly bus: Bus,
    private readonly replicaId: ReplicaId,
  ) {}

  get waiting(): readonly Parcel[] {
    return this.queue.parcels;
  }

  /** This replica's parcels before this one are in the log. */
  get firstUnsentSerial(): number {
    return this.waiting[0]?.serial ?? this.serial + 1;
  }

  put(batch: Batch): void {
    const origin = this.replicaId.value;
    this.queue.push({ origin, serial: ++this.serial, bytes: packBatch(batch) });
    void this.send();
  }

  /** Never rejects: what cannot be sent stays for the next call. */
  send(): Promise<void> {
    return (this.sending ??= this.sendAll()
      .catch(() => undefined)
      .finally(() => (this.sending = undefined)));
  }

  /** Ends sending, and hands over the parcels that are certainly not in the log. */
  abandon(): Parcel[] {
    const unsent = this.waiting.filter((parcel) => parcel.serial > this.offeredSerial);
    this.queue.removeThrough(this.serial);
    return unsent;
  }

  private async sendAll(): Promise<void> {
    for (let parcel = this.waiting[0]; parcel; parcel = this.waiting[0]) {
      if (!this.log.isOpen) return;
      this.offeredSerial = parcel.serial;
      await this.log.append(parcel);
      this.queue.removeThrough(parcel.serial);
      this.bus.publish(APPENDED_TOPIC, null);
    }
  }
}
