import { hostname } from 'node:os';
import {
  Injectable,
  ServiceUnavailableException,
  type BeforeApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { serviceId, type ServiceRef } from '@spillway/contracts';
import { Counters } from '../counters/counters';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { floorTo, SECOND_MS } from '../metrics/series/time';
import { within } from '../metrics/within';
import { DISPLACED, Seat } from '../replicas/seat';
import { Changes } from '../services/changes';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { Decider, type Door } from './decider';
import { endpointsOf, serviceBehind, spendersOf } from './endpoint-presence';

const IDLE_MS = 15 * 60_000;
/** How long a request waits for a change that this replica has just acknowledged. */
const CHANGE_WAIT_MS = 250;
/** Timers may fire a little early, and a report must not be made before its second ends. */
const MARGIN_MS = 5;

const keyOf = (door: string, ref: ServiceRef): string => `${door}/${serviceId(ref)}`;

/** This replica's deciders: one for each service and door that is in use. */
@Injectable()
export class Deciders implements OnModuleInit, OnModuleDestroy, BeforeApplicationShutdown {
  private readonly deciders = new Map<string, Decider>();
  private readonly doors = new Set<string>();
  private readonly loading = new Map<string, Promise<unknown>>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly settings: Settings,
    private readonly snapshots: Snapshots,
    private readonly changes: Changes,
    private readonly counters: Counters,
    private readonly presence: Presence,
    private readonly ingest: Ingest,
    private readonly seat: Seat,
  ) {}

  onModuleInit(): void {
    this.changes.subscribe((ref) => {
      const id = serviceId(ref);
      const loaded = within<unknown>(CHANGE_WAIT_MS, this.snapshots.reload(ref), undefined);
      this.loading.set(id, loaded);
      void loaded.then(() => this.loading.get(id) === loaded && this.loading.delete(id));
    });
    this.presence.onChange((ref) => this.recount(serviceBehind(ref)));
    this.awaitNextSecond();
  }

  /** For the deciders that requests opened while the server was already stopping. */
  beforeApplicationShutdown(): Promise<void> {
    return this.onModuleDestroy();
  }

  /** Reports the unfinished second and hands back every lease, before metrics and counters are saved. */
  async onModuleDestroy(): Promise<void> {
    clearTimeout(this.timer);
    const leaving = [...this.deciders].map(([key, decider]) => {
      this.report(decider, floorTo(Date.now(), SECOND_MS));
      return this.close(key, decider);
    });
    await Promise.all([...leaving, this.ingest.flush()]);
  }

  /** Undefined for a service that does not exist. It never asks Postgres. */
  find<Extra>(
    ref: ServiceRef,
    door: Door<Extra>,
  ): Decider<Extra> | undefined | Promise<Decider<Extra> | undefined> {
    if (this.seat.displaced) throw new ServiceUnavailableException(DISPLACED);
    const loading = this.loading.size > 0 && this.loading.get(serviceId(ref));
    return loading ? loading.then(() => this.current(ref, door)) : this.current(ref, door);
  }

  private current<Extra>(ref: ServiceRef, door: Door<Extra>): Decider<Extra> | undefined {
    const snapshot = this.snapshots.peek(ref);
    if (!snapshot) return undefined;
    const key = keyOf(door.name, ref);
    const decider = (this.deciders.get(key) as Decider<Extra>) ?? this.open(key, ref, door);
    if (decider.snapshot !== snapshot) decider.follow(snapshot);
    decider.idleSeconds = 0;
    return decider;
  }

  private open<Extra>(key: string, given: ServiceRef, door: Door<Extra>): Decider<Extra> {
    const ref = { environment: given.environment, service: given.service };
    const decider = new Decider(
      ref,
      door,
      this.counters.storeOf(ref),
      this.settings.intervalMs(`${door.name}StoreDeadline`, door.storeDeadlineMs),
    );
    this.deciders.set(key, decider);
    this.doors.add(door.name);
    this.presence.joined(endpointsOf(ref), {
      type: 'hello',
      bootId: decider.bootId,
      hostname: hostname(),
      pid: process.pid,
      sdkVersion: '',
      labels: {},
    });
    return decider;
  }

  private close(key: string, decider: Decider): Promise<void> {
    this.deciders.delete(key);
    this.presence.left(endpointsOf(decider.ref), decider.bootId);
    return decider.close();
  }

  /** In an outage, a decider shares each limit with the instances and with the other deciders. */
  private recount(ref: ServiceRef): void {
    const count = spendersOf(this.presence, ref);
    for (const door of this.doors) {
      const decider = this.deciders.get(keyOf(door, ref));
      if (!decider) continue;
      decider.leases.setInstances(count);
      decider.engine.instances = count;
    }
  }

  private report(decider: Decider, secondMs: number): void {
    const { ref, bootId } = decider;
    const report = decider.report(secondMs);
    this.ingest.report(ref, bootId, report);
    this.presence.reported(endpointsOf(ref), bootId, report);
  }

  private awaitNextSecond(): void {
    const secondMs = floorTo(Date.now(), SECOND_MS);
    const leftMs = secondMs + SECOND_MS - Date.now();
    this.timer = setTimeout(() => {
      this.awaitNextSecond();
      this.tick(secondMs);
    }, leftMs + MARGIN_MS).unref();
  }

  private tick(secondMs: number): void {
    const idleMs = this.settings.intervalMs('deciderIdle', IDLE_MS);
    for (const [key, decider] of this.deciders) {
      this.report(decider, secondMs);
      const snapshot = this.snapshots.peek(decider.ref);
      if (!snapshot || decider.idleSeconds * SECOND_MS > idleMs) void this.close(key, decider);
      // For calls that wait in a queue, when no new one brings the change.
      else if (decider.snapshot !== snapshot) decider.follow(snapshot);
    }
  }
}
