import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { ServiceRef, WatchMessage } from '@spillway/contracts';
import type { WebSocket } from 'ws';
import type { Principal } from '../auth/principal';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { entryOf } from '../metrics/series/groups';
import { SECOND_MS, SETTLE_MS, settledUntilMs } from '../metrics/series/time';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';
import { FleetView } from './fleet-view';

/** A thousand instances acknowledge one change: they make a few messages, not a thousand. */
const GATHER_MS = 40;
/** Large views wait this many times what they cost, so that a fleet in flux cannot fill the process. */
const REST_TIMES = 10;
/** A timer can fire a little before its time, which would show the second before. */
const TIMER_SLACK_MS = 10;

export interface Watch {
  principal: Principal;
  environment: string;
  service?: string;
}

/** Open dashboards. Each gets its view as a second becomes readable, and after a change. */
@Injectable()
export class Watchers implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger(Watchers.name);
  private readonly watches = new Map<WebSocket, Watch>();
  private readonly due = new Set<WebSocket>();
  private subscriptions: (() => void)[] = [];
  private ticking: NodeJS.Timeout | undefined;
  private gathering: NodeJS.Timeout | undefined;
  private lastCostMs = 0;

  constructor(
    private readonly settings: Settings,
    private readonly view: FleetView,
    private readonly snapshots: Snapshots,
    private readonly presence: Presence,
    private readonly ingest: Ingest,
  ) {}

  onModuleInit(): void {
    const changed = (ref: ServiceRef): void => this.changed(ref);
    this.subscriptions = [this.snapshots.onChange(changed), this.presence.onChange(changed)];
    this.awaitNextSecond();
  }

  onModuleDestroy(): void {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    clearTimeout(this.ticking);
    clearTimeout(this.gathering);
    for (const socket of this.watches.keys()) socket.close(1001, 'The server is shutting down');
  }

  add(socket: WebSocket, watch: Watch): void {
    this.watches.set(socket, watch);
    socket.once('close', () => this.watches.delete(socket));
    void this.send([socket]);
  }

  private awaitNextSecond(): void {
    const nowMs = Date.now();
    const tickMs = this.settings.intervalMs('watchTick', SECOND_MS);
    const readableAtMs = settledUntilMs(nowMs) + tickMs + SETTLE_MS + TIMER_SLACK_MS;
    this.ticking = setTimeout(() => {
      this.awaitNextSecond();
      if (this.watches.size > 0)
        void this.send([...this.watches.keys()], this.ingest.newestSecond());
    }, readableAtMs - nowMs).unref();
  }

  private changed(ref: ServiceRef): void {
    for (const [socket, { environment, service = ref.service }] of this.watches) {
      if (environment === ref.environment && service === ref.service) this.due.add(socket);
    }
    if (this.due.size === 0) return;
    this.gathering ??= setTimeout(
      () => {
        this.gathering = undefined;
        void this.send([...this.due]);
        this.due.clear();
      },
      Math.min(SECOND_MS, Math.max(GATHER_MS, REST_TIMES * this.lastCostMs)),
    ).unref();
  }

  private async send(sockets: readonly WebSocket[], reports?: Promise<number>): Promise<void> {
    try {
      await this.view.settle(reports);
      const startMs = performance.now();
      const frames = new Map<string, string>();
      for (const socket of sockets) {
        const watch = this.watches.get(socket);
        // Each message replaces the last, so a reader that is behind can skip this one.
        if (!watch || socket.readyState !== socket.OPEN || socket.bufferedAmount > 0) continue;
        const view = JSON.stringify([watch.environment, watch.service, watch.principal.service]);
        socket.send(entryOf(frames, view, () => JSON.stringify(this.message(watch))));
      }
      this.lastCostMs = performance.now() - startMs;
    } catch (error) {
      this.logger.error(error);
    }
  }

  private message({ principal, environment, service }: Watch): WatchMessage {
    return service === undefined
      ? { type: 'fleet', fleet: this.view.fleet(environment, principal) }
      : { type: 'status', status: this.view.status({ environment, service }) };
  }
}
