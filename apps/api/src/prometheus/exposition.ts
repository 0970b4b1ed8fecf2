import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { serviceId, slaTerms, type ServiceRef } from '@spillway/contracts';
import { metricOf } from '@spillway/sdk/internal';
import { Registry, type Metric } from 'prom-client';
import { covers, type Scope } from '../auth/principal';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { within } from '../metrics/within';
import { Leader } from '../replicas/leader';
import { ReplicaId } from '../replicas/replica-id';
import { Declarations } from '../sla/declarations';
import { Snapshots } from '../snapshots/snapshots';
import { LEADER, PREFIX, SERVICE_FAMILIES, type ServiceReading } from './families';
import { Received } from './received';

/** Budgets need Postgres. Without it they are a gap, and the rest of a scrape is still in time. */
const BUDGET_DEADLINE_MS = 3_000;
const SERVICES_A_TURN = 25;
/** A metric may have these lines only once. */
const HEADER = /^# HELP .*\n# TYPE .*\n/;

function render(metric: Metric): Promise<string> {
  const registry = new Registry();
  registry.registerMetric(metric);
  return registry.metrics();
}

/** This replica's part of the fleet's metrics. No figure is given by two replicas. */
@Injectable()
export class Exposition {
  constructor(
    private readonly received: Received,
    private readonly ingest: Ingest,
    private readonly presence: Presence,
    private readonly snapshots: Snapshots,
    private readonly declarations: Declarations,
    private readonly leader: Leader,
    private readonly replicaId: ReplicaId,
  ) {}

  async text(scope: Scope): Promise<string> {
    await this.ingest.flush();
    const leads = this.leader.isLeader;
    const refs = this.snapshots.services().filter((ref) => covers(scope, ref));
    const budgets = leads ? await this.budgets(refs, scope) : undefined;
    const readings = refs.map(({ environment, service }) => {
      const ref = { environment, service };
      return [ref, this.read(ref, leads, budgets?.get(serviceId(ref)))] as const;
    });
    let text = await render(metricOf(PREFIX, LEADER, () => [[{}, leads]]));
    for (const family of SERVICE_FAMILIES) {
      for (let from = 0; from < readings.length; from += SERVICES_A_TURN) {
        const some = readings.slice(from, from + SERVICES_A_TURN);
        const part = await render(metricOf(PREFIX, family, () => some));
        text += from === 0 ? part : part.replace(HEADER, '');
        // Leases share this event loop, and their deadline is short.
        await setImmediate();
      }
    }
    return text;
  }

  private read(ref: ServiceRef, leads: boolean, budgetLeft?: number | null): ServiceReading {
    const snapshot = this.snapshots.peek(ref);
    const own = this.presence.members(ref).filter((one) => one.replica === this.replicaId.value);
    const received = this.received.of(ref);
    const sla = snapshot?.policy?.sla;
    const nowMs = Date.now();
    const degraded = snapshot?.live.find(
      ({ patch, expiresAtMs = Infinity }) => patch.degradation && expiresAtMs > nowMs,
    );
    return {
      totals: received?.totals,
      tally: sla && received?.tally,
      breakers: own.flatMap(({ breakers }) => breakers),
      instances: own.length,
      instancesBehind: own.filter(({ hash }) => hash !== snapshot?.hash).length,
      level: leads ? (degraded?.patch.degradation?.level ?? 0) : undefined,
      revision: leads ? snapshot?.revision : undefined,
      terms: leads && sla ? slaTerms(sla) : undefined,
      budgetLeft,
    };
  }

  private async budgets(refs: ServiceRef[], scope: Scope): Promise<Map<string, number | null>> {
    const declaring = refs.filter((ref) => this.snapshots.peek(ref)?.policy?.sla);
    const budgets = new Map<string, number | null>();
    const read = async (): Promise<void> => {
      for (const environment of new Set(declaring.map((ref) => ref.environment))) {
        const { declared } = await this.declarations.overview(environment, scope);
        for (const { service, standing } of declared) {
          budgets.set(serviceId({ environment, service }), standing.budgetLeft);
        }
      }
    };
    await within(BUDGET_DEADLINE_MS, read(), undefined);
    return budgets;
  }
}
