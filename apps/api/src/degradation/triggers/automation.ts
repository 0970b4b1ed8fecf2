import { Injectable, type OnModuleInit } from '@nestjs/common';
import { serviceId, type ServiceRef, type Snapshot } from '@spillway/contracts';
import { Database } from '../../database/database';
import { entryOf } from '../../metrics/series/groups';
import { Leader } from '../../replicas/leader';
import { ServiceStore } from '../../services/service-store';
import { Settings } from '../../settings/settings';
import { Snapshots } from '../../snapshots/snapshots';
import { activate, degradationIn, recover } from '../transitions';
import { refusersAt } from './own-errors';
import { readTrigger } from './reading';
import { readSilences } from './silences';
import { Watch, type Step } from './watch';
import { Witness, type NewSeconds } from './witness';

const ACTOR = 'Spillway';

/**
 * Runs triggers. Every replica watches, so that each can show their state and a new leader goes on
 * where the last one stopped. Only the leader acts.
 */
@Injectable()
export class Automation implements OnModuleInit {
  private readonly watches = new Map<string, Watch>();
  private readonly preludes: ((ref: ServiceRef) => Promise<void>)[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly snapshots: Snapshots,
    private readonly leader: Leader,
    private readonly witness: Witness,
  ) {
    witness.subscribe((seconds) => this.observe(seconds));
  }

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('triggers', 500);
    this.leader.every('Running triggers', intervalMs, () => this.act());
  }

  /** Has `prelude` run before a service's level is changed. Its failure does not stop the change. */
  beforeStep(prelude: (ref: ServiceRef) => Promise<void>): void {
    this.preludes.push(prelude);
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

  private observe(seconds: NewSeconds): void {
    if (seconds.afterGap) this.watches.clear();
    const unwatched = new Set(this.watches.keys());
    for (const { ref, policy, live } of this.watched()) {
      const id = serviceId(ref);
      unwatched.delete(id);
      const watch = entryOf(this.watches, id, () => new Watch());
      const presets = policy?.presets ?? [];
      const refusers = refusersAt(presets, degradationIn(live)?.patch.degradation?.level ?? 0);
      for (const evidence of seconds.of(ref)) {
        watch.observe(presets, (trigger) =>
          evidence ? readTrigger(trigger, { ...evidence, refusers }) : 'missing',
        );
      }
    }
    for (const id of unwatched) this.watches.delete(id);
  }

  private async act(): Promise<void> {
    if (this.watches.size === 0) return;
    const silencesOf = await readSilences(this.database);
    const failures: unknown[] = [];
    const note = (error: unknown): void => void failures.push(error);
    for (const { ref, ...state } of this.watched()) {
      const { step, cleared } = this.due(ref, state, silencesOf(ref));
      for (const prelude of step ? this.preludes : []) await prelude(ref).catch(note);
      if (step || cleared.length > 0) await this.settle(ref).catch(note);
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
        this.witness.look();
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
