import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LIMITS, type DrillTally, type OpenedBreaker } from '@spillway/contracts';
import { Database } from '../database/database';
import { storable } from '../database/storable';
import { Ingest } from '../metrics/ingest';
import type { Arrival } from '../metrics/merge-reports';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';

const MAX_BREAKERS = 100;

interface Count extends DrillTally {
  /** As `serviceId` gives it. */
  service: string;
  breakers: OpenedBreaker[];
}

/** The earliest first. */
function merged(...lists: OpenedBreaker[][]): OpenedBreaker[] {
  const byPair = new Map<string, OpenedBreaker>();
  for (const opened of lists.flat().sort((a, b) => a.firstAtMs - b.firstAtMs)) {
    const pair = `${opened.rule} ${opened.resource}`;
    const first = byPair.get(pair);
    byPair.set(pair, first ? { ...first, times: first.times + opened.times } : opened);
  }
  return [...byPair.values()].slice(0, MAX_BREAKERS);
}

/** Adds what this replica's instances say of a drill to its report: faults, and breakers opened. */
@Injectable()
export class Counts implements OnModuleInit, OnModuleDestroy {
  private readonly pending = new Map<string, Count>();
  private readonly periodic: Periodic;

  constructor(
    settings: Settings,
    private readonly database: Database,
    private readonly ingest: Ingest,
  ) {
    const log = new OutageLog(Counts.name, 'Counting injected faults');
    this.periodic = new Periodic(settings.intervalMs('drills', 500), log, () => this.flush());
  }

  onModuleInit(): void {
    this.ingest.onCounted((arrival) => this.note(arrival));
    void this.periodic.run();
  }

  onModuleDestroy(): Promise<void> {
    return this.periodic.stop();
  }

  private note({ service, secondMs, report }: Arrival): void {
    if (!report.drill) return;
    const breakers = report.breakers
      .filter(({ opened }) => opened > 0)
      .map(({ rule, resource, opened }) => ({
        rule,
        resource: storable(resource),
        times: opened,
        firstAtMs: secondMs,
      }));
    this.add({ ...report.drill, service, breakers });
  }

  private add(count: Count): void {
    const key = `${count.service}/${count.id}`;
    const known = this.pending.get(key);
    if (!known && this.pending.size >= LIMITS.services) return;
    this.pending.set(key, {
      ...count,
      calls: count.calls + (known?.calls ?? 0),
      injected: count.injected + (known?.injected ?? 0),
      breakers: merged(known?.breakers ?? [], count.breakers),
    });
  }

  /** What cannot be stored waits for the next turn. */
  private async flush(): Promise<void> {
    const counts = [...this.pending.values()];
    this.pending.clear();
    for (const [index, count] of counts.entries()) {
      await this.store(count).catch((error: unknown) => {
        for (const unstored of counts.slice(index)) this.add(unstored);
        throw error;
      });
    }
  }

  private async store({ id, service: name, calls, injected, breakers }: Count): Promise<void> {
    const [environment, service] = name.split('/');
    await this.database.$transaction(async (tx) => {
      // This also locks the row, so that replicas add their breakers in turn.
      const [row] = await tx.drill.updateManyAndReturn({
        where: { id, environment, service },
        data: { calls: { increment: calls }, injected: { increment: injected } },
        select: { breakers: true },
      });
      if (!row || breakers.length === 0) return;
      const data = { breakers: merged(row.breakers as OpenedBreaker[], breakers) };
      await tx.drill.update({ where: { id }, data, select: { id: true } });
    });
  }
}
