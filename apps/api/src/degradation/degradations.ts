import { Injectable } from '@nestjs/common';
import { fieldIssue, PolicyError, presetsUpTo } from '@spillway/contracts';
import type { Degradation, Degrade, DegradeMany, LiveState, ServiceRef } from '@spillway/contracts';
import { Database } from '../database/database';
import { MANY_TIMEOUT_MS, ServiceStore, type ServiceState } from '../services/service-store';
import { Snapshots } from '../snapshots/snapshots';
import { activate, degradationIn, recoverByHand } from './transitions';
import { Automation } from './triggers/automation';
import { readSilences } from './triggers/silences';

function lacks({ service, policy }: ServiceState, field: string, what: string): PolicyError {
  const known = policy?.presets?.map(({ name, level }) => `${name} (level ${level})`).join(', ');
  const message = policy
    ? `${service} has no preset ${what}; it has ${known || 'none'}`
    : `${service} has no policy in this environment`;
  return new PolicyError([fieldIssue([field], message)]);
}

/** What operators see of degradation, and do to it. */
@Injectable()
export class Degradations {
  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly snapshots: Snapshots,
    private readonly automation: Automation,
  ) {}

  /** The environment's services that have presets, by name. */
  withPresets(environment: string): ServiceRef[] {
    return this.snapshots
      .services()
      .filter((ref) => ref.environment === environment)
      .filter((ref) => this.snapshots.peek(ref)?.policy?.presets?.length)
      .sort((a, b) => (a.service < b.service ? -1 : 1));
  }

  async describe(refs: readonly ServiceRef[]): Promise<Degradation[]> {
    const silencesOf = await readSilences(this.database);
    return Promise.all(
      refs.map(async (ref) => {
        const { policy, live } = await this.snapshots.get(ref);
        const presets = presetsUpTo(policy?.presets, Infinity);
        const active = live.filter(({ expiresAtMs = Infinity }) => expiresAtMs > Date.now());
        return {
          service: ref.service,
          presets,
          active: degradationIn(active) ?? null,
          triggers: this.automation.watchOf(ref).statuses(presets, silencesOf(ref)),
        };
      }),
    );
  }

  degrade(ref: ServiceRef, actor: string, { preset: name, ...cause }: Degrade): Promise<LiveState> {
    return this.services.change(ref, (tx, current) => {
      const preset = current.policy?.presets?.find((preset) => preset.name === name);
      if (!preset) throw lacks(current, 'preset', `named "${name}"`);
      return activate(tx, current, preset, { ...cause, actor });
    });
  }

  async recover(ref: ServiceRef, actor: string, reason?: string): Promise<void> {
    // A change would register a mistyped name as a service.
    if (!(await this.services.read(ref))) return;
    await this.services.change(ref, (tx, current) => recoverByHand(tx, current, actor, reason));
  }

  async setLevel(
    refs: readonly ServiceRef[],
    actor: string,
    { level, reason, for: length }: DegradeMany,
  ): Promise<void> {
    await this.services.changeAll<unknown>(
      refs,
      (tx, current) => {
        if (level === 0 && current.policy) return recoverByHand(tx, current, actor, reason);
        const preset = presetsUpTo(current.policy?.presets, level).at(-1);
        if (!preset) throw lacks(current, 'services', `at or below level ${level}`);
        return activate(tx, current, preset, { actor, reason, for: length });
      },
      (run) => this.database.$transaction(run, { timeout: MANY_TIMEOUT_MS }),
    );
  }
}
