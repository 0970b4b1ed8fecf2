import { Injectable, NotFoundException } from '@nestjs/common';
import type { Alert, ServiceRef } from '@spillway/contracts';
import { withinScope, type Principal } from '../auth/principal';
import { Database } from '../database/database';
import { levelName } from '../degradation/transitions';
import { inForce } from '../live/live-rows';
import { LEVEL_ALERT } from '../timeline/events';
import { Alerting } from './alerting';
import { resolve } from './records';

/** What operators see of alerts, and do to them. */
@Injectable()
export class Alerts {
  constructor(
    private readonly database: Database,
    private readonly alerting: Alerting,
  ) {}

  /** The critical ones first, and within each severity the newest. */
  async firing(reader: Principal, environment: string, only?: string): Promise<Alert[]> {
    const where = { environment, service: only, AND: withinScope(reader) };
    const [rows, degradations] = await Promise.all([
      this.database.alert.findMany({
        where: { ...where, resolvedAt: null, kind: { not: 'scale' } },
      }),
      this.database.liveState.findMany({ where: { ...where, kind: 'degradation' } }),
    ]);
    const raised = rows.map(({ service, key, kind, severity, summary, since }) => {
      const state = this.alerting.stateOf({ environment, service }, key);
      return { service, key, kind, severity, summary, sinceMs: since.getTime(), state } as Alert;
    });
    const levels = degradations.flatMap(({ service, ...row }) =>
      inForce([row]).map(({ sinceMs, patch }): Alert => {
        const { level, preset } = patch.degradation!;
        const summary = `Degraded to ${levelName(level, preset)}`;
        return { ...LEVEL_ALERT, service, kind: 'level', summary, sinceMs, state: 'firing' };
      }),
    );
    return [...raised, ...levels].sort(
      (a, b) => a.severity.localeCompare(b.severity) || b.sinceMs - a.sinceMs,
    );
  }

  /** The way to end an alert of a service that will never report again. */
  async dismiss(ref: ServiceRef, key: string, actor: string): Promise<void> {
    const cause = { actor, reason: 'Dismissed' };
    if (await this.database.$transaction((tx) => resolve(tx, ref, key, cause))) return;
    throw new NotFoundException('No such alert is firing. A level ends by recovering.');
  }
}
