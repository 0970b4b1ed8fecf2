import type { RefusalReport } from '@spillway/contracts';
import { storable } from '../database/storable';
import { entryOf } from '../metrics/series/groups';
import { floorTo, MINUTE_MS } from '../metrics/series/time';

/** Between two writes, for one service and for all. */
export const SERVICE_ROWS = 1_000;
const ROWS = 10_000;

/** A row of the `refusals` table. One whose rule is empty counts what was dropped. */
export interface RefusalRecord {
  service: string;
  minute_ms: number;
  rule: string;
  revision: number;
  key: string;
  reason: string;
  resource: string;
  instance: string;
  other_instances: boolean;
  first_ms: number;
  last_ms: number;
  count: number;
}

const NOBODY = { rule: '', revision: 0, key: '', reason: '', resource: '' };

/** Refusals that wait for Postgres. A key has one row a minute, on however many instances it floods. */
export class PendingRefusals {
  private readonly services = new Map<string, Map<string, RefusalRecord>>();
  private size = 0;

  addReport(service: string, instance: string, secondMs: number, report: RefusalReport): void {
    const dropped = { ...NOBODY, atMs: secondMs, count: report.dropped };
    for (const row of report.dropped > 0 ? [...report.rows, dropped] : report.rows) {
      // The report's second has been checked against the server's clock, and the row's time has not.
      const atMs = Math.abs(row.atMs - secondMs) < MINUTE_MS ? row.atMs : secondMs;
      this.add({
        service,
        minute_ms: floorTo(atMs, MINUTE_MS),
        rule: storable(row.rule),
        revision: row.revision,
        key: storable(row.key),
        reason: storable(row.reason),
        resource: storable(row.resource),
        instance: storable(instance),
        other_instances: false,
        first_ms: atMs,
        last_ms: atMs,
        count: row.count,
      });
    }
  }

  add(record: RefusalRecord): void {
    const rows = entryOf(this.services, record.service, () => new Map<string, RefusalRecord>());
    const id = [record.minute_ms, record.revision, record.rule, record.key].join('\0');
    const known = rows.get(id);
    if (known) {
      known.count += record.count;
      known.first_ms = Math.min(known.first_ms, record.first_ms);
      known.last_ms = Math.max(known.last_ms, record.last_ms);
      known.other_instances ||= record.other_instances || known.instance !== record.instance;
    } else if (record.rule !== '' && (rows.size >= SERVICE_ROWS || this.size >= ROWS)) {
      this.add({ ...record, ...NOBODY });
    } else if (this.size < 2 * ROWS) {
      rows.set(id, record);
      this.size++;
    }
  }

  /** In one order on every replica, so that their writes cannot deadlock. */
  take(): RefusalRecord[] {
    const inOrder = <T>(map: Map<string, T>): T[] =>
      [...map.keys()].sort().map((id) => map.get(id)!);
    const records = inOrder(this.services).flatMap(inOrder);
    this.services.clear();
    this.size = 0;
    return records;
  }
}
