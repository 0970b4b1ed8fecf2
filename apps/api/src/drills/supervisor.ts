import { Injectable, type OnModuleInit } from '@nestjs/common';
import { serviceId, type Drill, type ServiceRef } from '@spillway/contracts';
import { Bus } from '../bus/bus';
import { Database } from '../database/database';
import type { Drill as DrillRow } from '../database/generated/client';
import { Presence } from '../metrics/presence/presence';
import { Seconds } from '../metrics/series/seconds';
import { floorTo, SECOND_MS, settledUntilMs } from '../metrics/series/time';
import { Leader } from '../replicas/leader';
import { ServiceStore } from '../services/service-store';
import { Settings } from '../settings/settings';
import { endDrill, lapse } from './endings';
import { dueAtMs, toDrill } from './records';
import { follow, type Trace } from './trace';

/** A second is read once, so it gets longer to fill up than a chart gives it. */
const GRACE_MS = 1_000;

/** The leader's work: it judges each drill's condition, ends the drill, and writes its report. */
@Injectable()
export class Supervisor implements OnModuleInit {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly presence: Presence,
    private readonly seconds: Seconds,
    private readonly bus: Bus,
    private readonly leader: Leader,
  ) {}

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('drills', 500);
    this.leader.every('Watching drills', intervalMs, () => this.checkAll());
  }

  private async checkAll(): Promise<void> {
    const failures: unknown[] = [];
    for (const row of await this.database.drill.findMany({ where: { finished: false } })) {
      await this.check(row).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  private async check({ trace: stored, ...row }: DrillRow): Promise<void> {
    const ref = { environment: row.environment, service: row.service };
    const drill = toDrill(row);
    const { id, steady, end } = drill;
    const nowMs = Date.now();
    const lapsed = lapse(row.watchedAt);
    const endMs = end?.atMs ?? dueAtMs(drill);
    if (!end && lapsed.atMs <= nowMs && lapsed.atMs < endMs) return this.end(ref, id, lapsed);

    const trace = stored as Trace;
    const untilMs = settledUntilMs(nowMs - GRACE_MS);
    if (untilMs <= trace.untilMs) return;
    if (this.hasOpenBreaker(ref, drill)) trace.closedFromMs = floorTo(nowMs, SECOND_MS);
    const course = { steady, startMs: drill.startedAtMs, endMs };
    const found = follow(trace, course, this.seconds.read(serviceId(ref)), untilMs);
    const breach = drill.breach ?? found.breach;
    if (breach && !end) await this.end(ref, id, { atMs: Date.now(), how: 'halted', why: breach });
    // Without Redis this replica sees only its own instances, whose calm says nothing of the rest.
    const vouches = !end && found.holds && this.bus.connected;
    const data = {
      trace,
      breach,
      finished: found.finished,
      // Nobody saw when the faults of an unwatched drill ended, or what followed.
      recoveryMs: end?.how === 'unwatched' ? null : found.recoveryMs,
      ...(vouches && { watchedAt: new Date(nowMs) }),
    };
    await this.leader.fenced((tx) => tx.drill.updateMany({ where: { id, finished: false }, data }));
  }

  /** One on the drill's resource, or one that opened while it ran. A held one is not its doing. */
  private hasOpenBreaker(ref: ServiceRef, drill: Drill): boolean {
    const resources = new Set([drill, ...drill.breakers].map(({ resource }) => resource));
    return this.presence
      .members(ref)
      .flatMap(({ breakers }) => breakers)
      .some(({ resource, state, held }) => state !== 'closed' && !held && resources.has(resource));
  }

  /** Looks again under the service's lock, since an operator or the expiry may have come first. */
  private end(ref: ServiceRef, id: string, end: NonNullable<Drill['end']>): Promise<void> {
    return this.services.change(
      ref,
      async (tx, { live }) => {
        const state = live.find((one) => one.id === id);
        return { result: undefined, entries: state ? await endDrill(tx, state, end) : [] };
      },
      (run) => this.leader.fenced(run),
    );
  }
}
