import { Injectable } from '@nestjs/common';
import { serviceId, type Report, type ServiceRef, type Tally } from '@spillway/contracts';
import { IDLE_MS, TrafficTotals } from '@spillway/sdk/internal';
import { Ingest } from '../metrics/ingest';
import { entryOf } from '../metrics/series/groups';
import { addTally, emptyTally, p99TargetMs, tallyOf } from '../metrics/series/tally';
import { MINUTE_MS } from '../metrics/series/time';
import { Snapshots } from '../snapshots/snapshots';

/** Rules of one service, and its resources in each direction, that have series of their own. */
export const MAX_NAMES = 100;
/** The same, of all services together. */
const MAX_NAMES_IN_ALL = 10_000;

export interface ServiceTotals {
  totals: TrafficTotals;
  /** Only what came while the service had an SLA. */
  tally: Tally;
  heardAtMs: number;
}

/**
 * Running totals of the reports that this replica has counted. Each report is counted on one replica,
 * so a sum over replicas is the fleet's.
 */
@Injectable()
export class Received {
  private readonly services = new Map<string, ServiceTotals>();
  private readonly room = { left: MAX_NAMES_IN_ALL };
  private sweptAtMs = 0;

  constructor(
    ingest: Ingest,
    private readonly snapshots: Snapshots,
  ) {
    ingest.onCounted(({ service, report }) => this.add(service, report, performance.now()));
  }

  of(ref: ServiceRef): ServiceTotals | undefined {
    return this.services.get(serviceId(ref));
  }

  private add(id: string, report: Report, nowMs: number): void {
    if (nowMs - this.sweptAtMs > MINUTE_MS) this.sweep(nowMs);
    const own = entryOf(this.services, id, () => ({
      totals: new TrafficTotals({ maxNames: MAX_NAMES, room: this.room, latencyBy: 'direction' }),
      tally: emptyTally(),
      heardAtMs: nowMs,
    }));
    own.heardAtMs = nowMs;
    own.totals.add(report, nowMs);
    const [environment, service] = id.split('/') as [string, string];
    const targetMs = p99TargetMs(this.snapshots.peek({ environment, service })?.policy);
    if (targetMs === undefined) return;
    for (const seen of report.resources) {
      if (seen.direction === 'inbound') addTally(own.tally, tallyOf(seen, targetMs));
    }
  }

  private sweep(nowMs: number): void {
    this.sweptAtMs = nowMs;
    for (const [id, { totals, heardAtMs }] of this.services) {
      totals.expire(nowMs);
      if (nowMs - heardAtMs >= IDLE_MS) this.services.delete(id);
    }
  }
}
