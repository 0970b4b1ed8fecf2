import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Transaction } from '../../database/database';
import type { Slice } from '../series/batch';
import { spanCells } from '../series/cell';
import { fromText, sumTexts, toText, type CellText } from '../series/cell-text';
import { entryOf, Groups } from '../series/groups';
import { seriesName } from '../series/series-name';
import { floorTo, HOUR_MS, MINUTE_MS, SECOND_MS } from '../series/time';

/** A row that holds, in hexadecimal, one bit for each second of its step that had a report. */
export const COVERAGE = 'coverage';
const NOT_KEPT = [seriesName('cohorts', ''), seriesName('caller', '')];

const SERIES_A_TURN = 50;

interface Row {
  service: string;
  series: string;
  data: string;
}

/** One service's minute: each series' parts, by second. */
interface Minute {
  secondsMs: Set<number>;
  series: Map<string, Groups<number, CellText>>;
}

/** Postgres stores neither NUL nor half a surrogate pair, and JSON escapes both. */
export function storedName(series: string): string {
  return JSON.stringify(series);
}

function byService(slices: readonly Slice[]): Map<string, Minute> {
  const services = new Map<string, Minute>();
  for (const { service, secondMs, cells } of slices) {
    const minute = entryOf(services, service, () => ({
      secondsMs: new Set<number>(),
      series: new Map(),
    }));
    minute.secondsMs.add(secondMs);
    for (const [series, text] of cells) {
      entryOf(minute.series, series, () => new Groups()).add(secondMs, text);
    }
  }
  return services;
}

/** Who was refused is kept only by the second. */
function spanText(texts: readonly CellText[]): CellText {
  return toText({ ...spanCells(texts.map(fromText)), blamed: [] });
}

/** A series' parts of one second add up, and its seconds then make one span. */
async function rowsOf(minutes: ReadonlyMap<string, Minute>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [service, minute] of minutes) {
    for (const [series, seconds] of minute.series) {
      if (NOT_KEPT.some((prefix) => series.startsWith(prefix))) continue;
      const data = spanText(Array.from(seconds.values(), sumTexts));
      rows.push({ service, series: storedName(series), data });
      if (rows.length % SERIES_A_TURN === 0) await nextTurn();
    }
  }
  return rows;
}

/** A service's id holds no space. */
const keyOf = ({ service, series }: Omit<Row, 'data'>): string => `${service} ${series}`;

/** Adds one minute's slices to that minute's and that hour's rows. */
export async function addMinute(
  tx: Transaction,
  minuteMs: number,
  slices: readonly Slice[],
): Promise<void> {
  const minutes = byService(slices);
  const added = await rowsOf(minutes);
  const names = JSON.stringify([
    ...added.map(({ service, series }) => ({ service, series })),
    ...Array.from(minutes.keys(), (service) => ({ service, series: COVERAGE })),
  ]);
  for (const stepMs of [MINUTE_MS, HOUR_MS]) {
    const atMs = floorTo(minuteMs, stepMs);
    const found = await tx.$queryRaw<Row[]>`
      SELECT service, series, data
      FROM json_to_recordset(${names}::text::json) AS wanted (service text, series text)
      CROSS JOIN LATERAL (
        SELECT data FROM metric_rollups
        WHERE service = wanted.service AND series = wanted.series
          AND step_ms = ${stepMs}::int AND at_ms = ${String(atMs)}::text::bigint
        LIMIT 1) AS stored`;
    const stored = new Map(found.map((row) => [keyOf(row), row.data]));
    const rows = added.map((row) => {
      const before = stored.get(keyOf(row));
      return before === undefined ? row : { ...row, data: spanText([before, row.data]) };
    });
    for (const [service, { secondsMs }] of minutes) {
      const name = { service, series: COVERAGE };
      let coverage = BigInt(`0x${stored.get(keyOf(name)) ?? 0}`);
      for (const secondMs of secondsMs) coverage |= 1n << BigInt((secondMs - atMs) / SECOND_MS);
      rows.push({ ...name, data: coverage.toString(16) });
    }
    await tx.$executeRaw`
      INSERT INTO metric_rollups (service, series, step_ms, at_ms, data)
      SELECT service, series, ${stepMs}::int, ${String(atMs)}::text::bigint, data
      FROM json_to_recordset(${JSON.stringify(rows)}::text::json)
        AS added (service text, series text, data text)
      ON CONFLICT (service, series, step_ms, at_ms) DO UPDATE SET data = excluded.data`;
  }
}
