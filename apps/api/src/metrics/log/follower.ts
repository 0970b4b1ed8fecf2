import { Injectable } from '@nestjs/common';
import { ReplicaId } from '../../replicas/replica-id';
import { Journal } from '../archive/journal';
import { Burst } from '../burst';
import { Gate } from '../gate';
import { unpackBatch } from '../series/batch';
import { Seconds } from '../series/seconds';
import { LOG_START, MetricLog, PAGE_ENTRIES } from './metric-log';
import { Outbox } from './outbox';
import { RELEASED_KEPT_MS } from './redis-log';

/** Out of touch for longer, a replica may have missed entries that the log has since let go. */
const MAX_ABSENCE_MS = RELEASED_KEPT_MS / 2;

/** Brings the other replicas' batches into this one's seconds: the journal first, then the log. */
@Injectable()
export class Follower {
  private position = LOG_START;
  /** This replica's own parcels from here on were added to its seconds as they were made. */
  private ownFromSerial = 1;
  private lastReadAtMs = performance.now();
  private reading: Promise<void> | undefined;
  private wanted = false;

  constructor(
    private readonly log: MetricLog,
    private readonly journal: Journal,
    private readonly outbox: Outbox,
    private readonly seconds: Seconds,
    private readonly burst: Burst,
    private readonly gate: Gate,
    private readonly replicaId: ReplicaId,
  ) {}

  async restore(): Promise<void> {
    const { position, batches } = await this.journal.read();
    this.seconds.clear();
    for (const bytes of [...batches, ...this.outbox.waiting.map((parcel) => parcel.bytes)]) {
      const batch = unpackBatch(bytes);
      this.seconds.add(batch);
      this.gate.remember(batch.sequences);
    }
    this.position = position;
    this.ownFromSerial = this.outbox.firstUnsentSerial;
    this.lastReadAtMs = performance.now();
  }

  /** Never rejects: a failed read is taken up by the next call. */
  catchUp(): Promise<void> {
    this.wanted = this.log.isShared;
    return (this.reading ??= this.read()
      .catch(() => undefined)
      .finally(() => (this.reading = undefined)));
  }

  private async read(): Promise<void> {
    while (this.wanted) {
      this.wanted = false;
      const entries = await this.log.after(this.position);
      if (performance.now() - this.lastReadAtMs > MAX_ABSENCE_MS) {
        await this.restore();
        this.wanted = true;
        continue;
      }
      this.lastReadAtMs = performance.now();
      this.wanted ||= entries.length === PAGE_ENTRIES;
      for (const { position, origin, serial, bytes } of entries) {
        this.position = position;
        const added = origin === this.replicaId.value && serial >= this.ownFromSerial;
        if (added) continue;
        this.seconds.add(unpackBatch(bytes));
        this.burst.goesOn();
      }
    }
  }
}
