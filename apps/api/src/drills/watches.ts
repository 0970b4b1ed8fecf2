import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { DRILL_WATCH_MS, type ServiceRef } from '@spillway/contracts';
import { Database } from '../database/database';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';

/**
 * Brings the leader's word that a drill's condition holds to this replica's heartbeats. It goes
 * through Postgres, so it runs out whenever the leader could not have stopped the drill.
 */
@Injectable()
export class Watches implements OnModuleInit, OnModuleDestroy {
  private readonly periodic: Periodic;
  private untilMs = new Map<string, number>();

  constructor(
    settings: Settings,
    private readonly database: Database,
    private readonly snapshots: Snapshots,
  ) {
    const log = new OutageLog(Watches.name, 'Following drills');
    this.periodic = new Periodic(settings.intervalMs('drills', 500), log, () => this.refresh());
  }

  onModuleInit(): void {
    void this.periodic.run();
  }

  onModuleDestroy(): Promise<void> {
    return this.periodic.stop();
  }

  watchedUntilMs(ref: ServiceRef): number | undefined {
    return this.untilMs.size > 0 ? this.untilMs.get(this.drillOf(ref) ?? '') : undefined;
  }

  private drillOf(ref: ServiceRef): string | undefined {
    return this.snapshots.peek(ref)?.live.findLast(({ patch }) => patch.drill)?.id;
  }

  private async refresh(): Promise<void> {
    const ids = this.snapshots.services().flatMap((ref) => this.drillOf(ref) ?? []);
    if (ids.length === 0) return this.untilMs.clear();
    const rows = await this.database.drill.findMany({
      where: { id: { in: ids } },
      select: { id: true, watchedAt: true },
    });
    this.untilMs = new Map(rows.map((row) => [row.id, row.watchedAt.getTime() + DRILL_WATCH_MS]));
  }
}
