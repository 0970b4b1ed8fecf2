import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '../../database/database';
import { mergeBatches, unpackBatch, type Slice } from '../series/batch';
import { spanCells, type Cell } from '../series/cell';
import { fromText, toText, type CellText } from '../series/cell-text';
import { entryOf, Groups } from '../series/groups';
import { seriesName } from '../series/series-name';
import {
  floorTo,
  HOUR_MS,
  HOURS_KEPT_MS,
  LATE_LIMIT_MS,
  MINUTE_MS,
  MINUTES_KEPT_MS,
  SECOND_MS,
} from '../series/time';
import { locked } from './locked';
import { StoredTallies } from './stored-tallies';

/** A row that holds, in hexadecimal, one bit for each second of its step that had a report. */
const COVERAGE = 'coverage';
const NOT_KEPT = [seriesName('cohorts', ''), seriesName('caller', '')];

/** A stretch of time in which instances reported, with the cells that a reader asked for. */
export interface Span {
  atMs: number;
  seconds: number;
  cells: Cell[];
}

/** One service's minute. */
interface Minute {
  secondsMs: number[];
  texts: Groups<string, CellText>;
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
        const { slices } = mergeBatches(rows.map((row) => unpackBatch(row.batch)));
        for (const [service, minute] of byService(slices)) {
          await addMinute(tx, service, Number(minuteMs), minute);
        }
        await this.tallies.add(tx, Number(minuteMs), slices);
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

/** Postgres stores neither NUL nor half a surrogate pair, and JSON escapes both. */
function storedName(series: string): string {
  return JSON.stringify(series);
}

function byService(slices: readonly Slice[]): Map<string, Minute> {
  const services = new Map<string, Minute>();
  for (const { service, secondMs, cells } of slices) {
    const minute = entryOf(services, service, () => ({
      secondsMs: [],
      texts: new Groups<string, CellText>(),
    }));
    minute.secondsMs.push(secondMs);
    for (const [series, text] of cells) {
      if (!NOT_KEPT.some((prefix) => series.startsWith(prefix))) minute.texts.add(series, text);
    }
  }
  return services;
}

/** Who was refused is kept only by the second. */
function spanText(texts: readonly CellText[]): CellText {
  return toText({ ...spanCells(texts.map(fromText)), blamed: [] });
}

async function addMinute(
  tx: Transaction,
  service: string,
  minuteMs: number,
  { secondsMs, texts }: Minute,
): Promise<void> {
  const added = [...texts].map(([series, all]) => [storedName(series), spanText(all)] as const);
  const names = [COVERAGE, ...added.map(([series]) => series)];
  for (const stepMs of [MINUTE_MS, HOUR_MS]) {
    const atMs = floorTo(minuteMs, stepMs);
    const found = await tx.metricRollup.findMany({
      where: { service, stepMs, atMs, series: { in: names } },
    });
    const stored = new Map(found.map((row) => [row.series, row.data]));
    const rows = added.map(([series, text]) => {
      const before = stored.get(series);
      return { series, data: before === undefined ? text : spanText([before, text]) };
    });
    let coverage = BigInt(`0x${stored.get(COVERAGE) ?? 0}`);
    for (const secondMs of secondsMs) coverage |= 1n << BigInt((secondMs - atMs) / SECOND_MS);
    rows.push({ series: COVERAGE, data: coverage.toString(16) });
    await tx.$executeRaw`
      INSERT INTO metric_rollups (service, series, step_ms, at_ms, data)
      SELECT ${service}::text, series, ${stepMs}::int, ${String(atMs)}::text::bigint, data
      FROM json_to_recordset(${JSON.stringify(rows)}::text::json) AS added (series text, data text)
      ON CONFLICT (service, series, step_ms, at_ms) DO UPDATE SET data = excluded.data`;
  }
}
