import { Injectable } from '@nestjs/common';
import {
  DEFAULT_ENVIRONMENT,
  serviceId,
  type Environment,
  type Fleet,
  type Instance,
  type ServiceLive,
  type ServiceRef,
  type ServiceStatus,
  type ServiceSummary,
} from '@spillway/contracts';
import { covers, type Principal } from '../auth/principal';
import { endpointsOf } from '../checks/endpoint-presence';
import { degradationIn } from '../degradation/transitions';
import { Ingest } from '../metrics/ingest';
import type { Member } from '../metrics/presence/member';
import { Presence } from '../metrics/presence/presence';
import { entryOf } from '../metrics/series/groups';
import { Seconds } from '../metrics/series/seconds';
import { SECOND_MS } from '../metrics/series/time';
import { within } from '../metrics/within';
import { Changes } from '../services/changes';
import { Snapshots } from '../snapshots/snapshots';
import { breakerStatuses, countOpenBreakers } from './breakers';
import { Recent } from './recent';

const SETTLE_DEADLINE_MS = 2_000;

const collator = new Intl.Collator('en', { numeric: true });

/** The fleet as it is now. All of it comes from memory, so it stays up while Postgres is down. */
@Injectable()
export class FleetView {
  /** Changes that this replica has acknowledged and that its snapshots do not show yet. */
  private readonly loading = new Set<Promise<unknown>>();
  /** The moment as of which rates are read. */
  private settledAtMs = 0;

  constructor(
    private readonly snapshots: Snapshots,
    private readonly presence: Presence,
    private readonly seconds: Seconds,
    private readonly ingest: Ingest,
    changes: Changes,
  ) {
    changes.subscribe((ref) => {
      const loaded = within<unknown>(SETTLE_DEADLINE_MS, snapshots.reload(ref), undefined);
      this.loading.add(loaded);
      void loaded.then(() => this.loading.delete(loaded));
    });
  }

  /** Waits, briefly, until the reports and changes that this replica has taken can be read. */
  async settle(reports = this.ingest.settle()): Promise<void> {
    [this.settledAtMs] = await Promise.all([reports, ...this.loading]);
  }

  environments(caller: Principal): Environment[] {
    const all = new Map<string, Environment>();
    const named = (name: string): Environment =>
      entryOf(all, name, () => ({ name, services: 0, degraded: 0 }));
    named(caller.environment ?? DEFAULT_ENVIRONMENT);
    for (const ref of this.visibleTo(caller)) {
      const environment = named(ref.environment);
      environment.services++;
      if (degradationIn(this.snapshots.peek(ref)?.live ?? [])) environment.degraded++;
    }
    return [...all.values()].sort((a, b) => collator.compare(a.name, b.name));
  }

  fleet(environment: string, caller: Principal): Fleet {
    const atMs = Date.now();
    const services = this.visibleTo(caller)
      .filter((ref) => ref.environment === environment)
      .sort((a, b) => collator.compare(a.service, b.service))
      .map((ref) => {
        const recent = new Recent(this.seconds.read(serviceId(ref)), this.settledAtMs);
        return { ...this.summary(ref, this.presence.members(ref), recent), trend: recent.trend() };
      });
    return { atMs, services };
  }

  async live(environment: string, caller: Principal): Promise<ServiceLive[]> {
    await Promise.all(this.loading);
    return this.visibleTo(caller)
      .filter((ref) => ref.environment === environment)
      .map((ref) => ({ service: ref.service, live: this.liveOf(ref) }))
      .filter(({ live }) => live.length > 0);
  }

  status(ref: ServiceRef): ServiceStatus {
    const atMs = Date.now();
    const recent = new Recent(this.seconds.read(serviceId(ref)), this.settledAtMs);
    const members = this.membersByName(ref);
    return {
      ...this.summary(ref, members, recent),
      atMs,
      resources: recent.resources(),
      rules: recent.rules(),
      breakers: breakerStatuses(members),
    };
  }

  instances(service: ServiceRef): Instance[] {
    const currentHash = this.snapshots.peek(service)?.hash;
    return this.membersByName(service).map(({ ref, replica, hash, breakers, ...instance }) => ({
      ...instance,
      current: hash === currentHash,
    }));
  }

  private summary(ref: ServiceRef, members: readonly Member[], recent: Recent): ServiceSummary {
    const snapshot = this.snapshots.peek(ref);
    const nowMs = Date.now();
    const { newestMs } = this.seconds.read(serviceId(ref));
    const endpoints = this.presence.members(endpointsOf(ref));
    const lastReportAtMs = members.reduce(
      (latest, member) => Math.max(latest, member.lastReportAtMs ?? 0),
      newestMs === null ? 0 : Math.min(nowMs, newestMs + SECOND_MS),
    );
    return {
      service: ref.service,
      revision: snapshot?.revision ?? 0,
      instances: members.length,
      instancesCurrent: members.filter(({ hash }) => hash === snapshot?.hash).length,
      instancesWithoutStore: members.filter(({ withoutStore }) => withoutStore).length,
      endpoints: endpoints.length,
      endpointsWithoutStore: endpoints.filter(({ withoutStore }) => withoutStore).length,
      openBreakers: countOpenBreakers(members),
      rates: recent.rates(),
      lastReportAtMs: lastReportAtMs || null,
      live: this.liveOf(ref),
    };
  }

  private liveOf(ref: ServiceRef): ServiceLive['live'] {
    const nowMs = Date.now();
    const { live = [] } = this.snapshots.peek(ref) ?? {};
    return live.filter(({ expiresAtMs = Infinity }) => expiresAtMs > nowMs);
  }

  private visibleTo(caller: Principal): ServiceRef[] {
    return this.snapshots.services().filter((ref) => covers(caller, ref));
  }

  private membersByName(ref: ServiceRef): Member[] {
    return this.presence.members(ref).sort((a, b) => collator.compare(a.name, b.name));
  }
}
