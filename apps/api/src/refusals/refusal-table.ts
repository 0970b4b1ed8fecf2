import { Injectable } from '@nestjs/common';
import { REFUSALS_KEPT_MS } from '@spillway/contracts';
import type { LoggedRefusal, RefusalPage, RefusalSearch } from '@spillway/contracts';
import { Database, Prisma } from '../database/database';
import { floorTo, MINUTE_MS } from '../metrics/series/time';
import type { RefusalRecord } from './pending-refusals';

const SERVICE_ROWS = 100_000;
const ROWS = 2_000_000;

const COLUMNS = Prisma.raw(
  'service, minute_ms, rule, revision, key, reason, resource, instance, other_instances, first_ms, last_ms, count',
);
const MERGED = Prisma.raw(`ON CONFLICT (service, minute_ms, rule, revision, key) DO UPDATE SET
  count = refusals.count + excluded.count,
  first_ms = least(refusals.first_ms, excluded.first_ms),
  last_ms = greatest(refusals.last_ms, excluded.last_ms),
  other_instances = refusals.other_instances OR excluded.other_instances OR refusals.instance <> excluded.instance`);

/** The refusal log in Postgres. */
@Injectable()
export class RefusalTable {
  constructor(private readonly database: Database) {}

  async add(records: RefusalRecord[]): Promise<void> {
    await this.database.$executeRaw`
      INSERT INTO refusals (${COLUMNS})
      SELECT ${COLUMNS} FROM json_populate_recordset(NULL::refusals, ${JSON.stringify(records)}::json)
      ${MERGED}`;
  }

  /** `keys` finds a row by its whole key, or by one part of a key of several attributes. */
  async search(service: string, search: RefusalSearch, keys?: string[]): Promise<RefusalPage> {
    const { rule, toMs = 8e15, before = [8e15, 0], limit } = search;
    const fromMs = Math.max(search.fromMs ?? 0, Date.now() - REFUSALS_KEPT_MS);
    const inSpan = Prisma.sql`service = ${service}
      AND minute_ms BETWEEN ${floorTo(fromMs, MINUTE_MS)} AND ${toMs}`;
    const rows = await this.database.$queryRaw<LoggedRefusal[]>`
      SELECT id::float8, first_ms::float8 AS "firstMs", last_ms::float8 AS "lastMs", count, key, rule,
        reason, revision, resource, instance, other_instances AS "otherInstances"
      FROM refusals
      WHERE ${inSpan} AND rule <> '' AND last_ms >= ${fromMs} AND first_ms <= ${toMs}
        AND (first_ms, refusals.id) < (${before[0]}::bigint, ${before[1]}::bigint)
        ${rule ? Prisma.sql`AND rule = ${rule}` : Prisma.empty}
        ${keys ? Prisma.sql`AND (key || string_to_array(key, '|')) && ${keys}::text[]` : Prisma.empty}
      ORDER BY minute_ms DESC, first_ms DESC, refusals.id DESC LIMIT ${limit + 1}`;
    const [{ dropped }] = await this.database.$queryRaw<[{ dropped: number }]>`
      SELECT coalesce(sum(count), 0) AS dropped FROM refusals WHERE ${inSpan} AND rule = ''`;
    const items = rows.slice(0, limit);
    const last = rows.length > limit ? items.at(-1)! : undefined;
    return { items, next: last ? [last.firstMs, last.id] : null, dropped };
  }

  async prune(serviceRows = SERVICE_ROWS): Promise<void> {
    const oldestMs = floorTo(Date.now() - REFUSALS_KEPT_MS, MINUTE_MS);
    await this.database.$executeRaw`DELETE FROM refusals WHERE minute_ms < ${oldestMs}`;
    const services = await this.database.$queryRaw<{ service: string; size: number }[]>`
      SELECT service, count(*)::int AS size FROM refusals WHERE rule <> '' GROUP BY service`;
    const room = Math.min(serviceRows, Math.floor(ROWS / services.length));
    for (const { service } of services.filter(({ size }) => size > room)) {
      await this.shrink(service, room);
    }
  }

  /**
   * The fullest hours give way, and in them the keys with most rows, so neither a key that is refused
   * all day nor an hour of many keys pushes out a lone refusal. What goes is counted as dropped.
   */
  private async shrink(service: string, room: number): Promise<void> {
    await this.database.$executeRaw`
      WITH in_key AS (
        SELECT id, minute_ms / 3600000 AS hour,
          row_number() OVER (PARTITION BY minute_ms / 3600000, key ORDER BY id) AS place
        FROM refusals WHERE service = ${service} AND rule <> ''
      ), in_hour AS (
        SELECT id, row_number() OVER (PARTITION BY hour ORDER BY place, id) AS place FROM in_key
      ), gone AS (
        DELETE FROM refusals
        WHERE id IN (SELECT id FROM in_hour ORDER BY place, id DESC OFFSET ${room})
        RETURNING minute_ms, count
      )
      INSERT INTO refusals (${COLUMNS})
      SELECT ${service}, minute_ms, '', 0, '', '', '', '', false, minute_ms, minute_ms, sum(count)
      FROM gone GROUP BY minute_ms
      ${MERGED}`;
  }
}
