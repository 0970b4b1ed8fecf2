import { Injectable } from '@nestjs/common';
import { serviceId, type ServiceRef, type Tally } from '@spillway/contracts';
import { Database } from '../database/database';
import { Snapshots } from '../snapshots/snapshots';
import { StoredTallies } from './archive/stored-tallies';
import { Ingest } from './ingest';
import { recentTally } from './series/recent-tally';
import { Seconds } from './series/seconds';
import { addTally, p99TargetMs } from './series/tally';
import {
  floorTo,
  HOUR_MS,
  LATE_LIMIT_MS,
  MINUTE_MS,
  MINUTES_KEPT_MS,
  SECONDS_KEPT_MS,
  settledUntilMs,
} from './series/time';
import { inTurns } from './turns';

/** Where a window is read from: Postgres from `fromMs`, then memory from `secondsFromMs`. */
interface Reach {
  fromMs: number;
  secondsFromMs: number;
}

/** Counts the calls that an SLA is judged by, for many services and windows at once. */
@Injectable()
export class Tallies {
  constructor(
    private readonly database: Database,
    private readonly ingest: Ingest,
    private readonly seconds: Seconds,
    private readonly snapshots: Snapshots,
    private readonly stored: StoredTallies,
  ) {}

  /**
   * For each service, a tally for each window that ends now. A window of up to 15 minutes is exact and
   * needs no Postgres. A longer one starts on a whole minute, and past two days on a whole hour.
   */
  async read(refs: readonly ServiceRef[], windowsMs: readonly number[]): Promise<Tally[][]> {
    const toMs = settledUntilMs(await this.ingest.settle());
    const isLong = refs.length > 0 && windowsMs.some((windowMs) => windowMs > SECONDS_KEPT_MS);
    const storedUntilMs = isLong ? await this.storedUntilMs(toMs) : toMs;
    const reaches = windowsMs.map((windowMs): Reach => {
      const fromMs = toMs - windowMs;
      if (windowMs <= SECONDS_KEPT_MS) return { fromMs, secondsFromMs: fromMs };
      const stepMs = windowMs > MINUTES_KEPT_MS ? HOUR_MS : MINUTE_MS;
      return { fromMs: floorTo(fromMs, stepMs), secondsFromMs: storedUntilMs };
    });
    const ids = refs.map(serviceId);
    const tallies = new Map<string, Tally[]>();
    const giveWay = inTurns();
    for (const ref of refs) {
      tallies.set(serviceId(ref), this.fromMemory(ref, reaches, toMs));
      await giveWay();
    }
    for (const [window, { fromMs, secondsFromMs }] of reaches.entries()) {
      if (!isLong || fromMs >= secondsFromMs) continue;
      for (const row of await this.stored.sum(ids, fromMs, secondsFromMs)) {
        addTally(tallies.get(row.service)![window]!, row);
      }
    }
    return ids.map((id) => tallies.get(id)!);
  }

  /** The minutes before this are all rolled up, or else too old for memory. */
  private async storedUntilMs(toMs: number): Promise<number> {
    const waiting = await this.database.metricJournal.findFirst({
      where: { rolledUp: false, minuteMs: { gte: toMs - SECONDS_KEPT_MS } },
      orderBy: { minuteMs: 'asc' },
      select: { minuteMs: true },
    });
    const openMs = floorTo(toMs - LATE_LIMIT_MS, MINUTE_MS);
    return Math.min(openMs, Number(waiting?.minuteMs ?? openMs));
  }

  private fromMemory(ref: ServiceRef, reaches: readonly Reach[], toMs: number): Tally[] {
    const seconds = this.seconds.read(serviceId(ref));
    const targetMs = p99TargetMs(this.snapshots.peek(ref)?.policy);
    return reaches.map(({ secondsFromMs: fromMs }) =>
      recentTally(seconds, { fromMs, toMs }, targetMs),
    );
  }
}
