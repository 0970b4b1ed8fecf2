import { randomUUID } from 'node:crypto';
import { Injectable, NotFoundException } from '@nestjs/common';
import type { OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { durationMs } from '@spillway/contracts';
import type { LiveState, ServiceRef, ShadowSwitch } from '@spillway/contracts';
import { Audit, type NewAuditEntry } from '../audit/audit';
import { Database, type Transaction } from '../database/database';
import { inForce, toLiveState } from '../live/live-rows';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Changes } from '../services/changes';
import { ServiceStore } from '../services/service-store';
import { Settings } from '../settings/settings';
import { asLiveRow, heldByEnvironment, type ShadowRow } from './environment-shadow';

function newRow(owner: string, request: ShadowSwitch): ShadowRow & { expiresAt: Date } {
  const since = new Date();
  const expiresAt = new Date(since.getTime() + durationMs(request.for));
  return { id: randomUUID(), owner, reason: request.reason, since, expiresAt };
}

function started(
  actor: string,
  what: string,
  { reason, for: length }: ShadowSwitch,
): NewAuditEntry {
  return {
    actor,
    action: 'shadow.started',
    summary: `Put ${what} in shadow for ${length}`,
    reason,
  };
}

function released(actor: string, what: string): NewAuditEntry {
  return { actor, action: 'shadow.released', summary: `Ended: ${what} in shadow` };
}

/** The switch that stops a service, or a whole environment, from refusing anything but access. */
@Injectable()
export class Shadows implements OnModuleInit, OnModuleDestroy {
  private periodic?: Periodic;

  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly audit: Audit,
    private readonly changes: Changes,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('liveExpiry', 1_000);
    const log = new OutageLog(Shadows.name, "Ending an environment's expired shadow");
    this.periodic = new Periodic(intervalMs, log, () => this.removeExpired());
    void this.periodic.run();
  }

  async onModuleDestroy(): Promise<void> {
    await this.periodic?.stop();
  }

  async startService(ref: ServiceRef, actor: string, request: ShadowSwitch): Promise<LiveState> {
    await this.requireService(ref);
    return this.services.change(ref, async (tx) => {
      const key = { ...ref, kind: 'shadow', subject: '' };
      await tx.liveState.deleteMany({ where: key });
      const data = { ...key, ...newRow(actor, request), patch: { shadow: { scope: 'service' } } };
      const result = toLiveState(await tx.liveState.create({ data }));
      return { result, entries: [started(actor, 'the service', request)] };
    });
  }

  async endService(ref: ServiceRef, actor: string): Promise<void> {
    await this.requireService(ref);
    await this.services.change(ref, async (tx, { live }) => {
      const { count } = await tx.liveState.deleteMany({ where: { ...ref, kind: 'shadow' } });
      if (count === 0 && live.some(({ patch }) => patch.shadow)) throw heldByEnvironment(ref);
      return { result: undefined, entries: count > 0 ? [released(actor, 'the service')] : [] };
    });
  }

  async readEnvironment(environment: string): Promise<LiveState[]> {
    const rows = await this.database.environmentShadow.findMany({ where: { environment } });
    return inForce(rows.map(asLiveRow));
  }

  async startEnvironment(
    environment: string,
    actor: string,
    request: ShadowSwitch,
  ): Promise<LiveState> {
    if ((await this.database.service.count({ where: { environment } })) === 0) {
      throw new NotFoundException(`No service is in an environment named "${environment}".`);
    }
    const row = newRow(actor, request);
    await this.changeEnvironment(environment, async (tx) => {
      const create = { environment, ...row };
      await tx.environmentShadow.upsert({ where: { environment }, create, update: row });
      return started(actor, 'the environment', request);
    });
    return toLiveState(asLiveRow(row));
  }

  endEnvironment(environment: string, actor: string): Promise<void> {
    return this.changeEnvironment(environment, async (tx) => {
      const { count } = await tx.environmentShadow.deleteMany({ where: { environment } });
      return count > 0 && released(actor, 'the environment');
    });
  }

  /** Every replica tries, and only the one that deletes the row records it. */
  private async removeExpired(): Promise<void> {
    const where = { expiresAt: { lte: new Date() } };
    for (const { environment, id } of await this.database.environmentShadow.findMany({ where })) {
      await this.changeEnvironment(environment, async (tx) => {
        const { count } = await tx.environmentShadow.deleteMany({ where: { environment, id } });
        const summary = 'Expired: the environment in shadow';
        return count > 0 && { actor: 'Spillway', action: 'shadow.expired', summary };
      });
    }
  }

  /** `work` gives its audit entry, or false when it changed nothing. */
  private async changeEnvironment(
    environment: string,
    work: (tx: Transaction) => Promise<NewAuditEntry | false>,
  ): Promise<void> {
    const changed = await this.database.$transaction(async (tx) => {
      const entry = await work(tx);
      if (entry) await this.audit.record(tx, { ...entry, environment });
      return entry ? this.services.heads(environment, tx) : [];
    });
    for (const ref of changed) this.changes.announce(ref);
  }

  /** A mistyped name must not pass for a service that has stopped refusing. */
  private async requireService(ref: ServiceRef): Promise<void> {
    if (await this.services.read(ref)) return;
    throw new NotFoundException(`${ref.environment} has no service named "${ref.service}".`);
  }
}
