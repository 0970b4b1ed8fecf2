import {
  ConflictException,
  Injectable,
  NotFoundException,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { durationMs, fieldIssue, LIMITS, PolicyError, slaRuleOutlines } from '@spillway/contracts';
import type { CreateHold, LiveState, Policy, ServiceRef } from '@spillway/contracts';
import { Database } from '../database/database';
import { levelName, recoverByHand } from '../degradation/transitions';
import { expireDrill, stopDrill } from '../drills/endings';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { ServiceStore, type Outcome } from '../services/service-store';
import { Settings } from '../settings/settings';
import { heldByEnvironment } from '../shadow/environment-shadow';
import { toLiveState } from './live-rows';

export function describe({ kind, patch }: LiveState): string {
  const { hold, degradation, trial, shadow, experiment } = patch;
  if (experiment) return `experiment ${experiment.name} ${experiment.state}`;
  if (trial) return `the trial, which is reverted (${trial.summary})`;
  if (shadow) return `the ${shadow.scope} in shadow`;
  if (degradation) return levelName(degradation.level, degradation.preset);
  if (!hold) return kind;
  return `${hold.rule} held ${hold.state}${hold.resource ? ` on ${hold.resource}` : ''}`;
}

export function hasBreaker(policy: Policy | null, rule: string): boolean {
  const rules = [...slaRuleOutlines(policy?.sla), ...(policy?.rules ?? [])];
  return rules.some(({ name, kind }) => name === rule && kind === 'breaker');
}

@Injectable()
export class LiveStates implements OnModuleInit, OnModuleDestroy {
  private periodic?: Periodic;

  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('liveExpiry', 1_000);
    const log = new OutageLog(LiveStates.name, 'Ending expired live state');
    this.periodic = new Periodic(intervalMs, log, () => this.removeExpired());
    void this.periodic.run();
  }

  async onModuleDestroy(): Promise<void> {
    await this.periodic?.stop();
  }

  hold(ref: ServiceRef, owner: string, request: CreateHold): Promise<LiveState> {
    const { reason, for: length, ...hold } = request;
    return this.services.change(ref, async (tx, { policy }) => {
      if (!hasBreaker(policy, hold.rule)) {
        const message = `${ref.service} has no breaker named "${hold.rule}"`;
        throw new PolicyError([fieldIssue(['rule'], message)]);
      }
      const key = { ...ref, kind: 'hold', subject: `${hold.rule} ${hold.resource ?? ''}` };
      await tx.liveState.deleteMany({ where: key });
      if ((await tx.liveState.count({ where: ref })) >= LIMITS.resources) {
        throw new ConflictException(`${ref.service} is at the limit of ${LIMITS.resources} holds.`);
      }
      const since = new Date();
      const expiresAt = length ? new Date(since.getTime() + durationMs(length)) : null;
      const data = { ...key, owner, reason, patch: { hold }, since, expiresAt };
      const state = toLiveState(await tx.liveState.create({ data }));
      const summary = `${describe(state)} ${length ? `for ${length}` : 'until released'}`;
      return { result: state, entries: [{ actor: owner, action: 'hold.placed', summary, reason }] };
    });
  }

  release(ref: ServiceRef, actor: string, id: string): Promise<undefined> {
    return this.services.change(ref, async (tx, current) => {
      const state = current.live.find((state) => state.id === id);
      if (!state) throw new NotFoundException('No such live state. It may have ended already.');
      if (state.patch.degradation) return recoverByHand(tx, current, actor);
      if (state.patch.drill)
        return { result: undefined, entries: await stopDrill(tx, state, actor) };
      if (state.patch.shadow?.scope === 'environment') throw heldByEnvironment(ref);
      await tx.liveState.delete({ where: { id } });
      const entry = {
        actor,
        action: `${state.kind}.released`,
        summary: `Ended: ${describe(state)}`,
      };
      return { result: undefined, entries: [entry] };
    });
  }

  /** Every replica tries. Changes to a service take turns, so only one finds anything to record. */
  private async removeExpired(): Promise<void> {
    const expired = { expiresAt: { lte: new Date() } };
    const refs = await this.database.liveState.findMany({
      where: expired,
      select: { environment: true, service: true },
      distinct: ['environment', 'service'],
    });
    for (const ref of refs) {
      await this.services.change(ref, async (tx) => {
        const where = { ...ref, ...expired };
        const states = (await tx.liveState.findMany({ where })).map(toLiveState);
        await tx.liveState.deleteMany({ where });
        const entries: Outcome<void>['entries'] = [];
        for (const state of states) {
          const summary = `Expired: ${describe(state)}`;
          if (state.patch.drill) entries.push(...(await expireDrill(tx, state)));
          else entries.push({ actor: 'Spillway', action: `${state.kind}.expired`, summary });
        }
        return { result: undefined, entries };
      });
    }
  }
}
