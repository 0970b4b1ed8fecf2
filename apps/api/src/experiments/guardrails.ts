import { Injectable, type OnModuleInit } from '@nestjs/common';
import { findExperiment, GUARDRAIL_DEFAULTS, serviceId } from '@spillway/contracts';
import type { Experiment } from '@spillway/contracts';
import { Database, type Transaction } from '../database/database';
import { Leader } from '../replicas/leader';
import { ServiceStore, type Outcome, type ServiceState } from '../services/service-store';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { Runs, type RunKey, type SavedRun } from './runs';
import { stop, stopOf } from './stops';

const ACTOR = 'Spillway';

type Head = Omit<SavedRun, 'run'>;
type Kept = SavedRun & { storedAtMs: number };

const idOf = (key: RunKey): string => `${serviceId(key)}/${key.experiment}`;

/** Why the experiment must halt, if it must. */
function harmIn({ run }: SavedRun, { guardrails }: Experiment): string | undefined {
  if (!(guardrails?.halt ?? GUARDRAIL_DEFAULTS.halt)) return undefined;
  const { verdict, explanation } = run.judge(guardrails);
  return verdict === 'harmful' ? explanation : undefined;
}

/** The leader's work: it starts each experiment's comparison, keeps it, and halts what does harm. */
@Injectable()
export class Guardrails implements OnModuleInit {
  private readonly kept = new Map<string, Kept>();
  private readonly storeEveryMs: number;

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly snapshots: Snapshots,
    private readonly runs: Runs,
    private readonly leader: Leader,
  ) {
    this.storeEveryMs = settings.intervalMs('experimentRuns', 30_000);
  }

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('guardrails', 1_000);
    this.leader.every('Checking guardrails', intervalMs, () => this.checkAll());
  }

  private async checkAll(): Promise<void> {
    const watched = this.snapshots.services().flatMap(({ environment, service }) => {
      const { policy, live } = this.snapshots.peek({ environment, service })!;
      return (policy?.experiments ?? []).map((experiment) => ({
        key: { environment, service, experiment: experiment.name },
        experiment,
        isRunning: !stopOf(live, experiment.name),
      }));
    });
    if (watched.length === 0) return this.kept.clear();
    const rows = await this.database.experimentRun.findMany({ omit: { tallies: true } });
    const heads = new Map(rows.map((row) => [idOf(row), row]));
    // Another leader may have taken a run further in the meantime.
    for (const [id, kept] of this.kept) {
      const head = heads.get(id);
      const isCurrent = head?.id === kept.id && head.until.getTime() <= kept.run.untilMs;
      if (!isCurrent || head.halted) this.kept.delete(id);
    }
    const failures: unknown[] = [];
    for (const { key, experiment, isRunning } of watched) {
      await this.check(key, experiment, isRunning, heads.get(idOf(key))).catch((error) =>
        failures.push(error),
      );
    }
    if (failures.length > 0) throw failures[0];
  }

  private async check(
    key: RunKey,
    experiment: Experiment,
    isRunning: boolean,
    head: Head | undefined,
  ): Promise<void> {
    if (!head || head.halted) return isRunning ? this.start(key) : undefined;
    const kept = await this.keep(key);
    if (!kept) return;
    // Only new figures halt: an experiment that nobody reports on is left alone.
    if (this.runs.advance(key, kept) && isRunning && harmIn(kept, experiment)) {
      return this.halt(key, kept);
    }
    if (Date.now() - kept.storedAtMs < this.storeEveryMs) return;
    await this.runs.store(this.database, kept);
    kept.storedAtMs = Date.now();
  }

  private async keep(key: RunKey): Promise<Kept | undefined> {
    if (!this.kept.has(idOf(key))) {
      const saved = await this.runs.load(key);
      if (saved) this.kept.set(idOf(key), { ...saved, storedAtMs: Date.now() });
    }
    return this.kept.get(idOf(key));
  }

  /** After a halt too: the evidence that halted an experiment must not halt it again. */
  private start(key: RunKey): Promise<void> {
    return this.whileRunning(key, async (tx) => {
      const isUnderWay = await tx.experimentRun.count({ where: { ...key, halted: false } });
      if (!isUnderWay) await this.runs.start(tx, key);
      return [];
    });
  }

  private halt(key: RunKey, saved: SavedRun): Promise<void> {
    return this.whileRunning(key, async (tx, current, experiment) => {
      const reason = harmIn(saved, experiment);
      if (!reason || !(await this.runs.store(tx, { ...saved, halted: true }))) return [];
      return stop(tx, current, key.experiment, 'halted', { actor: ACTOR, reason });
    });
  }

  /** Looks again under the service's lock, since an operator or another leader may have come first. */
  private whileRunning(
    { experiment: name, ...ref }: RunKey,
    work: (
      tx: Transaction,
      current: ServiceState,
      experiment: Experiment,
    ) => Promise<Outcome<void>['entries']>,
  ): Promise<void> {
    return this.services.change(
      ref,
      async (tx, current) => {
        const experiment = findExperiment(current.policy, name);
        const isRunning = experiment && !stopOf(current.live, name);
        return { result: undefined, entries: isRunning ? await work(tx, current, experiment) : [] };
      },
      (run) => this.leader.fenced(run),
    );
  }
}
