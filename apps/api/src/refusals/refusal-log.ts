import { Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { serviceId } from '@spillway/contracts';
import type { RefusalPage, RefusalSearch, ServiceRef } from '@spillway/contracts';
import { keyForms } from '@spillway/engine';
import { Ingest } from '../metrics/ingest';
import { within } from '../metrics/within';
import { Leader } from '../replicas/leader';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { PendingRefusals } from './pending-refusals';
import { RefusalTable } from './refusal-table';

const ROWS_AT_ONCE = 500;
const LAST_WRITE_DEADLINE_MS = 2_000;

/** Who was refused, from every instance's reports. */
@Injectable()
export class RefusalLog implements OnModuleInit, BeforeApplicationShutdown {
  private readonly pending = new PendingRefusals();
  private readonly writes: Periodic;

  constructor(
    private readonly settings: Settings,
    private readonly ingest: Ingest,
    private readonly leader: Leader,
    private readonly snapshots: Snapshots,
    private readonly table: RefusalTable,
  ) {
    const log = new OutageLog(RefusalLog.name, 'Writing the refusal log');
    this.writes = new Periodic(settings.intervalMs('refusalWrite', 3_000), log, () => this.write());
  }

  onModuleInit(): void {
    this.ingest.onCounted(({ service, name, secondMs, report: { refusals } }) => {
      if (refusals) this.pending.addReport(service, name, secondMs, refusals);
    });
    void this.writes.run();
    const pruneMs = this.settings.intervalMs('refusalPrune', 120_000);
    this.leader.every('refusalPrune', pruneMs, () => this.table.prune());
  }

  async beforeApplicationShutdown(): Promise<void> {
    await within(LAST_WRITE_DEADLINE_MS, this.flush(), undefined);
    void this.writes.stop();
  }

  async search(ref: ServiceRef, search: RefusalSearch): Promise<RefusalPage> {
    const [{ keySecret }] = await Promise.all([this.snapshots.get(ref), this.flush()]);
    const keys = search.key ? keyForms(search.key, keySecret) : undefined;
    return this.table.search(serviceId(ref), search, keys);
  }

  private async flush(): Promise<void> {
    await this.ingest.flush();
    await this.writes.run();
  }

  /** What Postgres does not take waits for the next write. */
  private async write(): Promise<void> {
    const records = this.pending.take();
    try {
      while (records.length > 0) {
        await this.table.add(records.slice(0, ROWS_AT_ONCE));
        records.splice(0, ROWS_AT_ONCE);
      }
    } finally {
      for (const record of records) this.pending.add(record);
    }
  }
}
