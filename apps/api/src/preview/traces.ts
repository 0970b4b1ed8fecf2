import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deflateRawSync, inflateRaw } from 'node:zlib';
import { Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { serviceId, TRACE_LIMITS, type ServiceRef } from '@spillway/contracts';
import type { Recorded } from '@spillway/engine';
import { LRUCache } from 'lru-cache';
import { Database } from '../database/database';
import { Ingest } from '../metrics/ingest';
import type { Arrival } from '../metrics/merge-reports';
import { entryOf } from '../metrics/series/groups';
import { floorTo, SECOND_MS } from '../metrics/series/time';
import { Leader } from '../replicas/leader';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Settings } from '../settings/settings';

// Lengths are those of JSON, which is stored at about a fifth of its size.
/** Short enough to be written or read in a millisecond or two. */
const BATCH_LENGTH = 128 * 1024;
const ENTRY_LENGTH = 100;
const SEGMENT_LENGTH = 200;
/** What a replica takes in between two writes, from one service and from all. */
const SERVICE_PENDING_LENGTH = 2 * 1024 * 1024;
const PENDING_LENGTH = 16 * 1024 * 1024;
/** What is kept, and so replayed, of one service; and what is kept of all. */
const SERVICE_LENGTH = 24 * 1024 * 1024;
const TOTAL_LENGTH = 1024 * 1024 * 1024;
const WRITE_INTERVAL_MS = 2_000;
/** How long after its end a second's reports have all arrived. */
const REPORT_DELAY_MS = 300;

interface Pending {
  batches: { entries: Recorded[]; length: number }[];
  length: number;
}

/** Recorded traffic. Every replica writes that of its own instances to Postgres, and any can read all. */
@Injectable()
export class Traces implements OnModuleInit, BeforeApplicationShutdown {
  private pending = new Map<string, Pending>();
  private pendingLength = 0;
  /** For each service with traffic lately, the last second that was noted as idle. */
  private readonly idleSeconds = new LRUCache<string, { secondMs: number }>({
    max: 10_000,
    ttl: TRACE_LIMITS.keptMs,
  });
  private readonly intervalMs: number;
  private readonly writes: Periodic;

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly ingest: Ingest,
    private readonly leader: Leader,
  ) {
    this.intervalMs = settings.intervalMs('traceWrite', WRITE_INTERVAL_MS);
    const log = new OutageLog(Traces.name, 'Writing recorded traffic');
    this.writes = new Periodic(this.intervalMs, log, () => this.write());
  }

  onModuleInit(): void {
    this.ingest.onCounted((arrival) => this.take(arrival));
    void this.writes.run();
    const pruneMs = this.settings.intervalMs('tracePrune', 30_000);
    this.leader.every('tracePrune', pruneMs, () => this.prune());
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.writes.stop();
  }

  /** The seconds of the range that every replica has written, as far back as one replay may go. */
  async read(ref: ServiceRef, rangeMs: number): Promise<Recorded[]> {
    const othersMs = this.settings.databaseUrl && this.settings.redisUrl ? 2 * this.intervalMs : 0;
    const toMs = floorTo(Date.now() - REPORT_DELAY_MS - othersMs, SECOND_MS);
    await this.ingest.flush();
    await this.writes.run();
    let fromMs = toMs - rangeMs;
    const heads = await this.database.$queryRaw<{ id: bigint; second: bigint; sum: bigint }[]>`
      SELECT id, second_ms AS second, sum(length) OVER (ORDER BY second_ms DESC) AS sum
      FROM trace_batches WHERE service = ${serviceId(ref)} AND second_ms >= ${fromMs}
      ORDER BY second_ms DESC`;
    // Any second up to the newest of a batch that is left out may lack some of its traffic.
    const cut = heads.find(({ sum }) => sum > SERVICE_LENGTH);
    if (cut) fromMs = Number(cut.second) + SECOND_MS;
    const ids = heads.filter(({ second }) => second >= fromMs).map(({ id }) => id);
    const recorded: Recorded[] = [];
    for (let from = 0; from < ids.length; from += 32) {
      const where = { id: { in: ids.slice(from, from + 32) } };
      for (const { data } of await this.database.traceBatch.findMany({ where })) {
        const entries: Recorded[] = JSON.parse(String(await promisify(inflateRaw)(data)));
        recorded.push(...entries.filter(({ secondMs }) => secondMs >= fromMs && secondMs < toMs));
      }
    }
    return recorded;
  }

  private take({ service, instance, secondMs, report }: Arrival): void {
    const requests = report.resources.reduce((sum, each) => sum + each.admitted + each.refused, 0);
    let segment = report.trace;
    if (requests > 0 || segment) this.idleSeconds.set(service, { secondMs });
    else {
      // One entry tells a second without traffic from one without reports.
      const idle = this.idleSeconds.get(service);
      if (!idle || idle.secondMs >= secondMs) return;
      idle.secondMs = secondMs;
    }
    const pending = entryOf(this.pending, service, (): Pending => ({ batches: [], length: 0 }));
    const full = pending.length > SERVICE_PENDING_LENGTH || this.pendingLength > PENDING_LENGTH;
    // Without its segment an entry still says how much was missed.
    if (full || Math.abs((segment?.fromMs ?? 0) - secondMs) > 60_000) segment = undefined;
    if (this.pendingLength > 2 * PENDING_LENGTH) return;
    const length = ENTRY_LENGTH + (segment ? SEGMENT_LENGTH + segment.rows.length : 0);
    if ((pending.batches.at(-1)?.length ?? Infinity) >= BATCH_LENGTH) {
      pending.batches.push({ entries: [], length: 0 });
    }
    const batch = pending.batches.at(-1)!;
    batch.entries.push({
      instance: instance.slice(service.length + 1),
      secondMs,
      requests,
      segment,
    });
    batch.length += length;
    pending.length += length;
    this.pendingLength += length;
  }

  /** What Postgres does not take is lost, and shows as a gap. */
  private async write(): Promise<void> {
    const { pending } = this;
    this.pending = new Map();
    this.pendingLength = 0;
    const rows = [];
    let turnLength = 0;
    for (const [service, { batches }] of pending) {
      for (const { entries, length } of batches) {
        const secondMs = Math.max(...entries.map((entry) => entry.secondMs));
        // A trip to the thread pool for each of 500 services would cost more than the work.
        const data = deflateRawSync(JSON.stringify(entries), { level: 1 });
        rows.push({ service, secondMs, length, data });
        if ((turnLength += length) < BATCH_LENGTH) continue;
        turnLength = 0;
        await nextTurn();
      }
    }
    for (let from = 0; from < rows.length; from += 32) {
      await this.database.traceBatch.createMany({ data: rows.slice(from, from + 32) });
    }
  }

  /** Keeps twice what a read takes, so that a read sees where it has to cut. */
  private async prune(): Promise<void> {
    await this.database.$executeRaw`
      WITH sums AS (
        SELECT id, second_ms, sum(length) OVER (PARTITION BY service ORDER BY second_ms DESC) AS sum
        FROM trace_batches
      ), room AS (
        SELECT least(${2 * SERVICE_LENGTH}::bigint, ${TOTAL_LENGTH}::bigint / greatest(1, count(DISTINCT service))) AS length
        FROM trace_batches
      )
      DELETE FROM trace_batches WHERE id IN (
        SELECT id FROM sums, room
        WHERE sum > room.length OR second_ms < ${Date.now() - TRACE_LIMITS.keptMs}
      )`;
  }
}
