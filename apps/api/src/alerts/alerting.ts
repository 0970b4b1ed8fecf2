import { Injectable, type OnModuleInit } from '@nestjs/common';
import { formatDuration, serviceId, type Alert, type ServiceRef } from '@spillway/contracts';
import { Database } from '../database/database';
import { Automation } from '../degradation/triggers/automation';
import { Witness, type NewSeconds } from '../degradation/triggers/witness';
import { Groups } from '../metrics/series/groups';
import { Leader } from '../replicas/leader';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { Burns } from './burns';
import { conditionsOf, type Patience } from './conditions';
import { Lookout, type Recorded } from './lookout';
import { AUTOMATION, fire, resolve } from './records';

const ALERTS_LOCK = 7_480_040;

interface Post {
  ref: ServiceRef;
  /** Of the snapshot that the lookout has its conditions from. */
  hash: string;
  lookout: Lookout;
}

/** Fires and resolves alerts. As with triggers, every replica watches and only the leader acts. */
@Injectable()
export class Alerting implements OnModuleInit {
  private posts = new Map<string, Post>();
  private readonly patience: Patience;

  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly snapshots: Snapshots,
    private readonly leader: Leader,
    private readonly burns: Burns,
    witness: Witness,
    automation: Automation,
  ) {
    this.patience = {
      staleMs: settings.intervalMs('staleRules', 30_000),
      calmMs: settings.intervalMs('alertCalm', 60_000),
    };
    witness.subscribe((seconds) => this.observe(seconds));
    // So that a breach is told before the level that it causes.
    automation.beforeStep((ref) => this.settle(ref));
  }

  onModuleInit(): void {
    this.leader.every('Raising alerts', this.settings.intervalMs('alerts', 1_000), () =>
      this.act(),
    );
  }

  stateOf(ref: ServiceRef, key: string): Alert['state'] {
    return this.posts.get(serviceId(ref))?.lookout.stateOf(key) ?? 'no-data';
  }

  private observe(seconds: NewSeconds): void {
    const posts = new Map<string, Post>();
    for (const ref of this.snapshots.services()) {
      const snapshot = this.snapshots.peek(ref);
      if (!snapshot?.policy) continue;
      const { hash, lookout = new Lookout() } = this.posts.get(serviceId(ref)) ?? {};
      if (hash !== snapshot.hash) lookout.watch(conditionsOf(snapshot, this.patience));
      if (seconds.afterGap) lookout.breakSpells();
      for (const evidence of seconds.of(ref))
        lookout.observe(evidence && { ...evidence, burn: this.burns.of(ref) });
      posts.set(serviceId(ref), { ref, hash: snapshot.hash, lookout });
    }
    this.posts = posts;
  }

  private async act(): Promise<void> {
    if (this.posts.size === 0) return;
    const firing = new Groups<string, Recorded>();
    for (const row of await this.database.alert.findMany({ where: { resolvedAt: null } })) {
      firing.add(serviceId(row), row);
    }
    const failures: unknown[] = [];
    for (const [id, { ref, lookout }] of this.posts) {
      if (lookout.turns(firing.get(id) ?? []).length === 0) continue;
      await this.settle(ref).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Decides again behind the fence, since another leader may have come first. */
  private settle({ environment, service }: ServiceRef): Promise<void> {
    const ref = { environment, service };
    return this.leader.fenced(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(${ALERTS_LOCK}::bigint)`;
      const recorded = await tx.alert.findMany({ where: ref });
      for (const turn of this.posts.get(serviceId(ref))?.lookout.turns(recorded) ?? []) {
        if ('fire' in turn) {
          await fire(tx, ref, turn.fire, turn.summary);
          continue;
        }
        const reason = turn.calmMs
          ? `Calm for ${formatDuration(turn.calmMs)}`
          : 'The policy no longer has what this watched';
        await resolve(tx, ref, turn.resolve, { actor: AUTOMATION, reason });
      }
    });
  }
}
