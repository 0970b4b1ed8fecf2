import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { serviceId, serviceRefSchema, type ServiceRef, type Snapshot } from '@spillway/contracts';
import { Bus } from '../bus/bus';
import { Listeners } from '../bus/listeners';
import { isDatabaseOutage } from '../database/outage';
import { OutageLog } from '../replicas/outage-log';
import { Periodic } from '../replicas/periodic';
import { Changes } from '../services/changes';
import { ServiceStore } from '../services/service-store';
import { Settings } from '../settings/settings';
import { snapshotOf, UNREGISTERED } from './snapshot-of';

/** Names a service that may have changed. It carries no content, so order and repeats are harmless. */
export const ANNOUNCEMENTS = 'service-changed';
export const RECHECK_INTERVAL_MS = 2_000;

type ChangeEvent = [service: ServiceRef, next: Snapshot, previous: Snapshot | undefined];

interface Held {
  service: ServiceRef;
  stamp: string;
  snapshot: Snapshot;
}

/**
 * Every service's snapshot, in memory and following Postgres. Revisions are never compared for order:
 * whatever Postgres holds wins, which is also right after it is restored from a backup.
 */
@Injectable()
export class Snapshots implements OnModuleInit, OnModuleDestroy {
  private readonly held = new Map<string, Held>();
  private readonly reads = new Map<string, { started: boolean; done: Promise<Snapshot> }>();
  private readonly listeners = new Listeners<ChangeEvent>(new Logger(Snapshots.name));
  private readonly log = new OutageLog(Snapshots.name, 'Reading snapshots from Postgres');
  private readonly rechecks: Periodic;
  private subscriptions: (() => void)[] = [];

  constructor(
    settings: Settings,
    private readonly store: ServiceStore,
    private readonly changes: Changes,
    private readonly bus: Bus,
  ) {
    const intervalMs = settings.intervalMs('snapshotRecheck', RECHECK_INTERVAL_MS);
    this.rechecks = new Periodic(intervalMs, this.log, () => this.recheck());
  }

  /** From memory, else from Postgres. An unknown service has revision 0 and no policy. */
  async get(service: ServiceRef): Promise<Snapshot> {
    // A read under way may bring a change that this replica has already acknowledged.
    await this.reads.get(serviceId(service))?.done.catch(() => undefined);
    return this.peek(service) ?? this.reload(service);
  }

  peek(service: ServiceRef): Snapshot | undefined {
    return this.held.get(serviceId(service))?.snapshot;
  }

  services(): ServiceRef[] {
    return Array.from(this.held.values(), ({ service }) => service);
  }

  onChange(listener: (...event: ChangeEvent) => void): () => void {
    return this.listeners.add(listener);
  }

  /**
   * What Postgres holds, by a read that starts after this call. A service's reads take turns, so an
   * old one cannot land last, and callers that wait for the same turn share it.
   */
  reload({ environment, service }: ServiceRef): Promise<Snapshot> {
    const ref = { environment, service };
    const id = serviceId(ref);
    const last = this.reads.get(id);
    if (last && !last.started) return last.done;
    const start = async (): Promise<Snapshot> => {
      read.started = true;
      try {
        return await this.read(ref);
      } finally {
        if (this.reads.get(id) === read) this.reads.delete(id);
      }
    };
    const read = { started: false, done: Promise.resolve(last?.done).then(start, start) };
    this.reads.set(id, read);
    return read.done;
  }

  async onModuleInit(): Promise<void> {
    this.subscriptions = [
      this.changes.subscribe((service) => this.bus.publish(ANNOUNCEMENTS, service)),
      this.bus.subscribe(ANNOUNCEMENTS, (message) => {
        this.reload(serviceRefSchema.parse(message)).catch((error) => this.log.failed(error));
      }),
      this.bus.onResubscribed(() => void this.rechecks.run()),
    ];
    await this.rechecks.run();
  }

  async onModuleDestroy(): Promise<void> {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    await this.rechecks.stop();
  }

  private async recheck(): Promise<void> {
    const stale = new Map(Array.from(this.held, ([id, { service }]) => [id, service]));
    for (const head of await this.store.heads()) {
      const id = serviceId(head);
      if (this.held.get(id)?.stamp === head.stamp) stale.delete(id);
      else stale.set(id, head);
    }
    // One at a time leaves the pool to saves. A service that cannot be read holds up no other.
    const failures: unknown[] = [];
    for (const service of stale.values()) {
      await this.reload(service).catch((error) => {
        if (isDatabaseOutage(error)) throw error;
        failures.push(error);
      });
    }
    if (failures.length > 0) throw failures[0];
  }

  private async read(service: ServiceRef): Promise<Snapshot> {
    const state = await this.store.read(service);
    const id = serviceId(service);
    const previous = this.held.get(id)?.snapshot;
    const fresh = state ? snapshotOf({ ...state, policy: state.runnable }) : UNREGISTERED;
    const snapshot = fresh.hash === previous?.hash ? previous : fresh;
    if (state) this.held.set(id, { service, stamp: state.stamp, snapshot });
    else this.held.delete(id);
    if (snapshot !== (previous ?? UNREGISTERED)) this.listeners.emit(service, snapshot, previous);
    return snapshot;
  }
}
