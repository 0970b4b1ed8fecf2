import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database';
import { unpackBatch, type Slice } from '../series/batch';
import { type Cell } from '../series/cell';
import { fromText } from '../series/cell-text';
import { entryOf, Groups } from '../series/groups';
import { HOUR_MS, HOURS_KEPT_MS, LATE_LIMIT_MS, MINUTE_MS, MINUTES_KEPT_MS } from '../series/time';
import { locked } from './locked';
import { addMinute, COVERAGE, storedName } from './rollup-rows';
import { StoredTallies } from './stored-tallies';

const CELLS_AT_ONCE = 5_000;

/** A stretch of time in which instances reported, with the cells that a reader asked for. */
export interface Span {
  atMs: number;
  seconds: number;
  cells: Cell[];
}

/** Minutes and hours in Postgres, made from the journal. */
@Injectable()
export class Rollups {
  constructor(
    private readonly database: Database,
    private readonly tallies: StoredTallies,
  ) {}

  /** Adds each minute that can get no more reports to its minute's and its hour's rows. */
  async write(): Promise<void> {
    const minutes = await this.database.metricJournal.groupBy({
      by: ['minuteMs'],
      where: { rolledUp: false, minuteMs: { lt: Date.now() - LATE_LIMIT_MS - MINUTE_MS } },
    });
    for (const { minuteMs } of minutes) {
      await locked(this.database, async (tx) => {
        const rows = await tx.metricJournal.updateManyAndReturn({
          where: { rolledUp: false, minuteMs },
          data: { rolledUp: true },
        });
        const services = new Groups<string, Slice>();
        for (const { batch } of rows) {
          for (const slice of unpackBatch(batch).slices) services.add(slice.service, slice);
          // A large fleet's minute takes seconds, and leases share this event loop.
          await nextTurn();
        }
        for (const slices of inGroups(services.values())) {
          await addMinute(tx, Number(minuteMs), slices);
          await this.tallies.add(tx, Number(minuteMs), slices);
        }
      });
    }
  }

  async prune(): Promise<void> {
    // An hour's grace, because a range starts at the beginning of a step.
    const nowMs = Date.now() - HOUR_MS;
    await this.tallies.prune(nowMs);
    await this.database.metricRollup.deleteMany({
      where: {
        OR: [
          { stepMs: MINUTE_MS, atMs: { lt: nowMs - MINUTES_KEPT_MS } },
          { stepMs: HOUR_MS, atMs: { lt: nowMs - HOURS_KEPT_MS } },
        ],
      },
    });
  }

  async read(
    service: string,
    series: readonly string[],
    range: { stepMs: number; fromMs: number; toMs: number },
  ): Promise<Span[]> {
    const rows = await this.database.metricRollup.findMany({
      where: {
        service,
        series: { in: [COVERAGE, ...series.map(storedName)] },
        stepMs: range.stepMs,
        atMs: { gte: range.fromMs, lt: range.toMs },
      },
      orderBy: { atMs: 'asc' },
      select: { series: true, atMs: true, data: true },
    });
    const spans = new Map<number, Span>();
    for (const row of rows) {
      const atMs = Number(row.atMs);
      const span = entryOf(spans, atMs, () => ({ atMs, seconds: 0, cells: [] }));
      if (row.series !== COVERAGE) span.cells.push(fromText(row.data));
      else span.seconds = BigInt(`0x${row.data}`).toString(2).replaceAll('0', '').length;
    }
    return [...spans.values()];
  }
}

/** Whole services, enough of them at a time to be worth a round of queries. */
function* inGroups(services: Iterable<Slice[]>): Generator<Slice[]> {
  let group: Slice[] = [];
  let cells = 0;
  for (const slices of services) {
    group = group.concat(slices);
    for (const slice of slices) cells += slice.cells.length;
    if (cells < CELLS_AT_ONCE) continue;
    yield group;
    [group, cells] = [[], 0];
  }
  if (group.length > 0) yield group;
}
