import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { serviceId, type ServiceRef, type Snapshot } from '@spillway/contracts';
import { Bus } from '../../bus/bus';
import { Database } from '../../database/database';
import { Presence } from '../../metrics/presence/presence';
import { entryOf } from '../../metrics/series/groups';
import { Seconds } from '../../metrics/series/seconds';
import { SECOND_MS, settledUntilMs } from '../../metrics/series/time';
import { Leader } from '../../replicas/leader';
import { OutageLog } from '../../replicas/outage-log';
import { Periodic } from '../../replicas/periodic';
import { ReplicaId } from '../../replicas/replica-id';
import { ServiceStore } from '../../services/service-store';
import { Settings } from '../../settings/settings';
import { Snapshots } from '../../snapshots/snapshots';
import { activate, degradationIn, recover } from '../transitions';
import { readTrigger } from './reading';
import { readSilences } from './silences';
import { MAX_GAP_MS, Watch, type Step } from './watch';

const ACTOR = 'Spillway';
/** A second is read once, so it gets longer to fill up than a chart gives it. */
const GRACE_MS = 1_000;
/** An instance's latest report speaks for the seconds within this distance of it. */
const FRESH_MS = 5_000;

/**
 * Runs triggers. Every replica watches, so that each can show their state and a new leader goes on
 * where the last one stopped. Only the leader acts.
 */
@Injectable()
export class Automation implements OnModuleInit, OnModuleDestroy {
  private readonly watches = new Map<string, Watch>();
  private readonly observing: Periodic;
  private readonly intervalMs: number;
  private observedUntilMs = settledUntilMs(Date.now() - GRACE_MS);
  private cutOffAtMs = 0;

  constructor(
    settings: Settings,
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly snapshots: Snapshots,
    private readonly seconds: Seconds,
    private readonly presence: Presence,
    private readonly leader: Leader,
    private readonly bus: Bus,
    private readonly replicaId: ReplicaId,
  ) {
    this.intervalMs = settings.intervalMs('triggers', 500);
    const log = new OutageLog(Automation.name, 'Watching triggers');
    this.observing = new Periodic(this.intervalMs, log, async () => this.observe());
  }

  onModuleInit(): void {
    void this.observing.run();
    this.leader.every('Running triggers', this.intervalMs, () => this.act());
  }

  onModuleDestroy(): Promise<void> {
    return this.observing.stop();
  }

  watchOf(ref: ServiceRef): Watch {
    return this.watches.get(serviceId(ref)) ?? new Watch();
  }

  private watched(): (Snapshot & { ref: ServiceRef })[] {
    return this.snapshots
      .services()
      .map((ref) => ({ ...this.snapshots.peek(ref)!, ref }))
      .filter(({ policy, live }) => {
        const isAutomatic = degradationIn(live)?.patch.degradation?.automatic;
        return isAutomatic || policy?.presets?.some(({ triggers }) => triggers?.length);
      });
  }

  private observe(): void {
    if (!this.bus.connected) this.cutOffAtMs = Date.now();
    const untilMs = settledUntilMs(Date.now() - GRACE_MS);
    let fromMs = this.observedUntilMs;
    if (fromMs === untilMs) return;
    this.observedUntilMs = untilMs;
    // This process stood still, or its clock was set.
    if (Math.abs(untilMs - fromMs) > MAX_GAP_MS) {
      this.watches.clear();
      fromMs = untilMs - SECOND_MS;
    }
    const unwatched = new Set(this.watches.keys());
    for (const { ref, policy } of this.watched()) {
      const id = serviceId(ref);
      unwatched.delete(id);
      const watch = entryOf(this.watches, id, () => new Watch());
      const all = this.presence.members(ref);
      const isSpread = all.some(({ replica }) => replica !== this.replicaId.value);
      for (let secondMs = fromMs; secondMs < untilMs; secondMs += SECOND_MS) {
        const members = all.filter(
          ({ lastReportAtMs }) => Math.abs((lastReportAtMs ?? 0) - secondMs) <= FRESH_MS,
        );
        // Without Redis this replica sees only its own instances, whose calm says nothing of the rest.
        const isPartial = isSpread && secondMs < this.cutOffAtMs + FRESH_MS;
        const evidence = { secondMs, seconds: this.seconds.read(id), members };
        watch.observe(policy?.presets ?? [], (trigger) =>
          isPartial ? 'missing' : readTrigger(trigger, evidence),
        );
      }
    }
    for (const id of unwatched) this.watches.delete(id);
  }

  private async act(): Promise<void> {
    if (this.watches.size === 0) return;
    const silencesOf = await readSilences(this.database);
    const failures: unknown[] = [];
    for (const { ref, ...state } of this.watched()) {
      const { step, cleared } = this.due(ref, state, silencesOf(ref));
      if (step || cleared.length > 0) await this.settle(ref).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  private due(
    ref: ServiceRef,
    { policy, live }: Pick<Snapshot, 'policy' | 'live'>,
    silenced: ReadonlySet<string>,
  ): { step: Step | undefined; cleared: string[] } {
    const watch = this.watchOf(ref);
    const presets = policy?.presets ?? [];
    return {
      step: watch.step(presets, degradationIn(live), silenced, Date.now()),
      cleared: watch.cleared(presets, silenced),
    };
  }

  /** Decides again under the service's lock, since an operator or another leader may have come first. */
  private async settle(ref: ServiceRef): Promise<void> {
    await this.services.change<unknown>(
      ref,
      async (tx, current) => {
        this.observe();
        const state = { ...current, policy: current.runnable };
        const { step, cleared } = this.due(ref, state, (await readSilences(tx, ref))(ref));
        await tx.triggerSilence.deleteMany({ where: { ...ref, key: { in: cleared } } });
        if (!step) return { result: undefined, entries: [] };
        const { preset, reason } = step;
        if (!preset) return recover(tx, current, ACTOR, reason);
        return activate(tx, current, preset, { actor: ACTOR, reason, automatic: true });
      },
      (run) => this.leader.fenced(run),
    );
  }
}
