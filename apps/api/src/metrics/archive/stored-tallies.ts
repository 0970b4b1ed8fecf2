import { Injectable } from '@nestjs/common';
import type { Tally } from '@spillway/contracts';
import { Database, type Transaction } from '../../database/database';
import { Snapshots } from '../../snapshots/snapshots';
import type { Slice } from '../series/batch';
import { fromText } from '../series/cell-text';
import { entryOf } from '../series/groups';
import { TOTAL } from '../series/series-name';
import { addTally, emptyTally, p99TargetMs, tallyOf } from '../series/tally';
import { floorTo, HOUR_MS, HOURS_KEPT_MS, MINUTE_MS, MINUTES_KEPT_MS } from '../series/time';

/** Coarsest first. */
const STEPS_MS = [24 * HOUR_MS, HOUR_MS, MINUTE_MS];

interface Piece {
  step_ms: number;
  from_ms: number;
  to_ms: number;
}

/** Covers a range of whole minutes with the fewest rows: days in the middle, finer steps at the ends. */
function piecesOf(fromMs: number, toMs: number, [stepMs, ...finer] = STEPS_MS): Piece[] {
  if (stepMs === undefined || fromMs >= toMs) return [];
  const [firstMs, lastMs] = [floorTo(fromMs + stepMs - 1, stepMs), floorTo(toMs, stepMs)];
  if (firstMs >= lastMs) return piecesOf(fromMs, toMs, finer);
  return [
    ...piecesOf(fromMs, firstMs, finer),
    { step_ms: stepMs, from_ms: firstMs, to_ms: lastMs },
    ...piecesOf(lastMs, toMs, finer),
  ];
}

/** What SLAs are judged by, kept apart from the roll-ups so that a month is summed in Postgres. */
@Injectable()
export class StoredTallies {
  constructor(
    private readonly database: Database,
    private readonly snapshots: Snapshots,
  ) {}

  /** Adds one minute's slices, in the transaction that rolls them up. */
  async add(tx: Transaction, minuteMs: number, slices: readonly Slice[]): Promise<void> {
    const tallies = new Map<string, Tally>();
    for (const { service: id, cells } of slices) {
      const text = cells.find(([series]) => series === TOTAL)?.[1];
      if (text === undefined) continue;
      const [environment, service] = id.split('/') as [string, string];
      const targetMs = p99TargetMs(this.snapshots.peek({ environment, service })?.policy);
      addTally(entryOf(tallies, id, emptyTally), tallyOf(fromText(text), targetMs));
    }
    const rows = [...tallies].flatMap(([service, tally]) =>
      STEPS_MS.map((step) => ({
        service,
        step_ms: step,
        at_ms: floorTo(minuteMs, step),
        ...tally,
      })),
    );
    await tx.$executeRaw`
      INSERT INTO sla_tallies AS old (service, step_ms, at_ms, total, bad, timed, slow)
      SELECT * FROM json_to_recordset(${JSON.stringify(rows)}::text::json) AS added
        (service text, step_ms int, at_ms bigint, total float8, bad float8, timed float8, slow float8)
      ON CONFLICT (service, step_ms, at_ms) DO UPDATE SET
        total = old.total + excluded.total, bad = old.bad + excluded.bad,
        timed = old.timed + excluded.timed, slow = old.slow + excluded.slow`;
  }

  /** Each service's sum over whole minutes. One without calls may be left out. */
  sum(
    services: readonly string[],
    fromMs: number,
    toMs: number,
  ): Promise<(Tally & { service: string })[]> {
    return this.database.$queryRaw`
      SELECT service, sum(total) AS total, sum(bad) AS bad, sum(timed) AS timed, sum(slow) AS slow
      FROM json_to_recordset(${JSON.stringify(piecesOf(fromMs, toMs))}::text::json)
        AS piece (step_ms int, from_ms bigint, to_ms bigint)
      CROSS JOIN LATERAL (
        SELECT * FROM sla_tallies
        WHERE service = ANY(string_to_array(${services.join(' ')}::text, ' '))
          AND step_ms = piece.step_ms AND at_ms >= piece.from_ms AND at_ms < piece.to_ms
        -- Keeps this an index scan for each piece, where the planner would read the whole table.
        OFFSET 0) AS tally
      GROUP BY service`;
  }

  async prune(nowMs: number): Promise<void> {
    const OR = STEPS_MS.map((stepMs) => ({
      stepMs,
      atMs: { lt: nowMs - stepMs - (stepMs === MINUTE_MS ? MINUTES_KEPT_MS : HOURS_KEPT_MS) },
    }));
    await this.database.slaTally.deleteMany({ where: { OR } });
  }
}
