import { randomUUID } from 'node:crypto';
import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import { describeInjection, durationMs, formatDuration, serviceId } from '@spillway/contracts';
import type { Drill, DrillReport, ServiceRef, StartDrill } from '@spillway/contracts';
import { Bus } from '../bus/bus';
import { Database, type Transaction } from '../database/database';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { Seconds } from '../metrics/series/seconds';
import { SECOND_MS, settledUntilMs } from '../metrics/series/time';
import { ServiceStore } from '../services/service-store';
import { stopDrill } from './endings';
import { toDrill, toReport } from './records';
import { judge, spanOf, windowMsOf } from './steady-state';
import { openTrace, type Trace } from './trace';

const REPORTS_KEPT = 100;
/** A drill's resource must have had a call this recently. */
const TARGET_SPAN_MS = 60_000;

const notFound = (): Error => new NotFoundException('No such drill.');

@Injectable()
export class Drills {
  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly presence: Presence,
    private readonly ingest: Ingest,
    private readonly seconds: Seconds,
    private readonly bus: Bus,
  ) {}

  async list(ref: ServiceRef): Promise<Drill[]> {
    const rows = await this.database.drill.findMany({
      where: ref,
      omit: { trace: true },
      orderBy: { startedAt: 'desc' },
    });
    return rows.map(toDrill);
  }

  async read(ref: ServiceRef, id: string): Promise<DrillReport> {
    const row = await this.database.drill.findFirst({ where: { ...ref, id } });
    if (!row) throw notFound();
    return toReport(row);
  }

  async start(ref: ServiceRef, owner: string, plan: StartDrill): Promise<DrillReport> {
    const members = this.presence.members(ref);
    const instancesOptedIn = members.filter(({ drills }) => drills).length;
    if (instancesOptedIn === 0) {
      throw new ConflictException(
        `No connected instance of ${ref.service} has opted in to drills. Give its Spillway the option "drills: true".`,
      );
    }
    await this.ingest.settle();
    return this.services.change(ref, async (tx, { live }) => {
      if (live.some(({ patch }) => patch.drill)) {
        throw new ConflictException(`A drill is running on ${ref.service}. Stop it first.`);
      }
      const trace = this.baseline(ref, plan);
      await this.makeRoom(tx, ref);
      const { resource, fault, share, reason } = plan;
      const own = { ...ref, id: randomUUID(), owner };
      const since = new Date();
      const expiresAt = new Date(since.getTime() + durationMs(plan.for));
      const patch = { drill: { resource, fault, share } };
      await tx.liveState.create({
        data: { ...own, kind: 'drill', subject: own.id, reason, patch, since, expiresAt },
      });
      const counts = { instances: members.length, instancesOptedIn };
      const row = await tx.drill.create({
        data: { ...own, ...counts, plan, trace, startedAt: since, watchedAt: since },
      });
      const summary = `Drill started: ${describeInjection(plan)}, for ${plan.for}`;
      const entries = [{ actor: owner, action: 'drill.started', summary, reason }];
      return { result: toReport(row), entries };
    });
  }

  /** Stopping a drill that has ended is no error, since it may have stopped itself a moment before. */
  async stop(ref: ServiceRef, actor: string, id: string): Promise<undefined> {
    if (!(await this.database.drill.count({ where: { ...ref, id } }))) throw notFound();
    return this.services.change(ref, async (tx, { live }) => {
      const state = live.find((one) => one.id === id);
      return { result: undefined, entries: state ? await stopDrill(tx, state, actor) : [] };
    });
  }

  /** Throws unless there are calls to inject into, and the condition is seen to hold. */
  private baseline(ref: ServiceRef, { resource, steady }: StartDrill): Trace {
    const refused = (why: string): Error =>
      new ConflictException(`The drill was not started. ${why}.`);
    if (!this.bus.connected) throw refused('Redis is away, so the fleet cannot be watched');
    const seconds = this.seconds.read(serviceId(ref));
    const untilMs = settledUntilMs(Date.now());
    if (spanOf(seconds, untilMs - SECOND_MS, TARGET_SPAN_MS, resource).latency.length === 0) {
      throw refused(
        `No call to "${resource}" has ended in the last minute. Faults go into guard, enter, fetch and the HTTP adapters, not into check`,
      );
    }
    const trace = openTrace(steady, seconds, untilMs);
    const verdict = judge(steady, trace.before);
    const span = `in the last ${formatDuration(windowMsOf(steady))}`;
    if (verdict.is === 'broken') {
      throw refused(`The condition is already broken ${span}. ${verdict.why}`);
    }
    if (verdict.is === 'holding') return trace;
    const subject = steady.resource ? `call to "${steady.resource}"` : 'inbound call';
    throw refused(`There is no data to judge the condition by: no ${subject} has ended ${span}`);
  }

  /** Closes the report before, which the new faults would falsify, and drops the oldest. */
  private async makeRoom(tx: Transaction, ref: ServiceRef): Promise<void> {
    await tx.drill.updateMany({ where: { ...ref, finished: false }, data: { finished: true } });
    const old = await tx.drill.findMany({
      where: ref,
      select: { id: true },
      orderBy: { startedAt: 'desc' },
      skip: REPORTS_KEPT - 1,
    });
    await tx.drill.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
  }
}
