import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { durationMs, serviceId, type ServiceRef } from '@spillway/contracts';
import { Tallies } from '../metrics/tallies';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { BURN_WINDOWS, type Burn } from './burn';

/** Between batches the replica gets on with leases and pushes. */
const BATCH = 20;

/** Keeps the burn windows of each service with an SLA. They are too long to add up every second. */
@Injectable()
export class Burns implements OnModuleInit, OnModuleDestroy {
  private latest = new Map<string, Burn>();
  private readonly periodic: Periodic;

  constructor(
    settings: Settings,
    private readonly snapshots: Snapshots,
    private readonly tallies: Tallies,
  ) {
    const log = new OutageLog(Burns.name, 'Reading burn rates');
    this.periodic = new Periodic(settings.intervalMs('burnRates', 30_000), log, () => this.read());
  }

  onModuleInit(): void {
    void this.periodic.run();
  }

  onModuleDestroy(): Promise<void> {
    return this.periodic.stop();
  }

  of(ref: ServiceRef): Burn | undefined {
    return this.latest.get(serviceId(ref));
  }

  private async read(): Promise<void> {
    const refs = this.snapshots.services().filter((ref) => this.snapshots.peek(ref)?.policy?.sla);
    const burns = new Map<string, Burn>();
    try {
      for (let start = 0; start < refs.length; start += BATCH) {
        const batch = refs.slice(start, start + BATCH);
        const rows = await this.tallies.read(batch, BURN_WINDOWS.map(durationMs));
        for (const [index, row] of rows.entries()) {
          const burn = {} as Burn;
          for (const [i, window] of BURN_WINDOWS.entries()) burn[window] = row[i]!;
          burns.set(serviceId(batch[index]!), burn);
        }
        await nextTurn();
      }
    } finally {
      // What could not be read is missing, not as it was.
      this.latest = burns;
    }
  }
}
