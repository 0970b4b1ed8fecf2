import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { serviceId, type Hello, type Holds, type ServiceRef } from '@spillway/contracts';
import { spendersOf } from '../checks/endpoint-presence';
import { Watches } from '../drills/watches';
import { Presence } from '../metrics/presence/presence';
import { RedisConnection } from '../redis/redis-connection';
import { OutageLog } from '../replicas/outage-log';
import { ServiceStore, TooManyServices } from '../services/service-store';
import { UNREGISTERED } from '../snapshots/snapshot-of';
import { Snapshots } from '../snapshots/snapshots';
import { Audience } from './audience';
import { CLOSE, type Link } from './link';

/** A few milliseconds of writes. */
const HEARTBEATS_A_TURN = 200;

/** The instances that have said hello to this replica, by service, each kept on the latest snapshot. */
@Injectable()
export class Audiences {
  private readonly audiences = new Map<string, Audience>();
  private readonly registering = new WeakSet<Audience>();
  private readonly confirming = new WeakSet<Link>();
  private readonly log = new OutageLog(Audiences.name, 'Reading or registering a service');

  constructor(
    private readonly snapshots: Snapshots,
    private readonly store: ServiceStore,
    private readonly presence: Presence,
    private readonly watches: Watches,
    private readonly redis: RedisConnection,
  ) {
    snapshots.onChange((service, next) => {
      if (next !== UNREGISTERED) this.audiences.get(serviceId(service))?.show(next);
    });
  }

  /** Throws `TooManyServices`. While Postgres is away, `register` settles the matter later. */
  async makeRoom(service: ServiceRef): Promise<void> {
    if (this.snapshots.peek(service)) return;
    await this.store.register(service).catch((error: unknown) => {
      this.log.failed(error);
      if (error instanceof TooManyServices) throw error;
    });
  }

  join(service: ServiceRef, hello: Hello, link: Link): Audience {
    const id = serviceId(service);
    // An instance can be back before the end of its last connection has been noticed.
    const replaced = this.audiences.get(id)?.links.get(hello.bootId);
    if (replaced) {
      this.leave(service, hello.bootId, replaced);
      replaced.drop();
    }
    const audience = this.audiences.get(id) ?? new Audience(service);
    this.audiences.set(id, audience);
    this.load(audience);
    audience.links.set(hello.bootId, link);
    this.presence.joined(service, hello);
    link.send(this.heartbeat(audience));
    this.resync(audience, link, hello.holds);
    return audience;
  }

  /**
   * Sends a whole snapshot. One that may be older than the instance's goes only after Postgres has
   * confirmed it: this replica may be lagging, or the database may have been restored. If the read
   * fails, the instance keeps its rules, and asks again because the heartbeats' hash is not its own.
   */
  resync(audience: Audience, link: Link, holds: Holds | undefined): void {
    link.sentHash = undefined;
    link.holds = holds;
    audience.catchUp(link);
    if (!link.holds || this.confirming.has(link)) return;
    this.confirming.add(link);
    this.snapshots
      .reload(audience.service)
      .then(() => {
        // A later claim needs a later read.
        if (link.holds?.hash !== holds?.hash) return;
        link.holds = undefined;
        audience.catchUp(link);
      })
      .catch((error: unknown) => this.log.failed(error))
      .finally(() => this.confirming.delete(link));
  }

  leave(service: ServiceRef, bootId: string, link: Link): void {
    const id = serviceId(service);
    const links = this.audiences.get(id)?.links;
    if (links?.get(bootId) !== link) return;
    links.delete(bootId);
    if (links.size === 0) this.audiences.delete(id);
    this.presence.left(service, bootId);
  }

  async beat(): Promise<void> {
    let sent = 0;
    for (const audience of this.audiences.values()) {
      this.load(audience);
      let heartbeat = this.heartbeat(audience);
      for (const link of audience.links.values()) {
        audience.catchUp(link);
        if (!link.isCongested) link.send(heartbeat);
        if (++sent % HEARTBEATS_A_TURN > 0) continue;
        await nextTurn();
        // Its time and hash may be old by now.
        heartbeat = this.heartbeat(audience);
      }
    }
  }

  /** Without Redis the store is this server, and its endpoints are gone whenever it is. */
  private sharesOf(service: ServiceRef): number {
    const { presence, redis } = this;
    return redis.client ? spendersOf(presence, service) : presence.instanceCount(service);
  }

  private heartbeat(audience: Audience): Buffer {
    const instances = this.sharesOf(audience.service);
    return audience.heartbeat(instances, this.watches.watchedUntilMs(audience.service));
  }

  private load(audience: Audience): void {
    const snapshot = this.snapshots.peek(audience.service);
    if (snapshot) audience.show(snapshot);
    else if (!this.registering.has(audience)) void this.register(audience);
  }

  /** For a new service, and for one that a restored database has forgotten. Retried each beat. */
  private async register(audience: Audience): Promise<void> {
    this.registering.add(audience);
    try {
      await this.store.register(audience.service);
      await this.snapshots.get(audience.service);
      this.log.succeeded();
    } catch (error) {
      this.log.failed(error);
      if (error instanceof TooManyServices) {
        for (const link of audience.links.values()) link.close(CLOSE.tryLater, error.message);
      }
    } finally {
      this.registering.delete(audience);
    }
  }
}
