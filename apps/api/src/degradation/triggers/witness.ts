import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { serviceId, type ServiceRef } from '@spillway/contracts';
import { Bus } from '../../bus/bus';
import { Listeners } from '../../bus/listeners';
import type { Member } from '../../metrics/presence/member';
import { Presence } from '../../metrics/presence/presence';
import { Seconds } from '../../metrics/series/seconds';
import { SECOND_MS, settledUntilMs } from '../../metrics/series/time';
import { OutageLog } from '../../replicas/outage-log';
import { Periodic } from '../../replicas/periodic';
import { ReplicaId } from '../../replicas/replica-id';
import { Settings } from '../../settings/settings';
import type { Evidence } from './reading';
import { MAX_GAP_MS } from './spell';

/** A second is read once, so it gets longer to fill up than a chart gives it. */
const GRACE_MS = 1_000;
/** An instance's latest report speaks for the seconds within this distance of it. */
const FRESH_MS = 5_000;

export interface FullEvidence extends Evidence {
  members: readonly Member[];
}

export interface NewSeconds {
  /** This process stood still, or its clock was set: what it saw before does not lead up to these. */
  afterGap: boolean;
  /** Oldest first. Undefined stands for a second of which only a part is known. */
  of(ref: ServiceRef): (FullEvidence | undefined)[];
}

/** Shows each second once, when its reports are in, to triggers and alerts alike. */
@Injectable()
export class Witness implements OnModuleInit, OnModuleDestroy {
  private readonly listeners = new Listeners<[NewSeconds]>(new Logger(Witness.name));
  private readonly periodic: Periodic;
  private observedUntilMs = settledUntilMs(Date.now() - GRACE_MS);
  private cutOffAtMs = 0;

  constructor(
    settings: Settings,
    private readonly seconds: Seconds,
    private readonly presence: Presence,
    private readonly bus: Bus,
    private readonly replicaId: ReplicaId,
  ) {
    const log = new OutageLog(Witness.name, 'Watching traffic');
    this.periodic = new Periodic(settings.intervalMs('triggers', 500), log, async () =>
      this.look(),
    );
  }

  onModuleInit(): void {
    void this.periodic.run();
  }

  onModuleDestroy(): Promise<void> {
    return this.periodic.stop();
  }

  subscribe(listener: (seconds: NewSeconds) => void): void {
    this.listeners.add(listener);
  }

  /** Tells the listeners of the seconds that have been completed since the last look. */
  look(): void {
    if (!this.bus.connected) this.cutOffAtMs = Date.now();
    const untilMs = settledUntilMs(Date.now() - GRACE_MS);
    const spanMs = untilMs - this.observedUntilMs;
    if (spanMs === 0) return;
    this.observedUntilMs = untilMs;
    const afterGap = Math.abs(spanMs) > MAX_GAP_MS;
    const fromMs = untilMs - (afterGap ? SECOND_MS : spanMs);
    this.listeners.emit({ afterGap, of: (ref) => this.evidence(ref, fromMs, untilMs) });
  }

  private evidence(ref: ServiceRef, fromMs: number, untilMs: number): (FullEvidence | undefined)[] {
    const all = this.presence.members(ref);
    const seconds = this.seconds.read(serviceId(ref));
    const isSpread = all.some(({ replica }) => replica !== this.replicaId.value);
    return Array.from({ length: (untilMs - fromMs) / SECOND_MS }, (_, index) => {
      const secondMs = fromMs + index * SECOND_MS;
      // Without Redis this replica sees only its own instances, whose calm says nothing of the rest.
      if (isSpread && secondMs < this.cutOffAtMs + FRESH_MS) return undefined;
      const members = all.filter(
        ({ lastReportAtMs }) => Math.abs((lastReportAtMs ?? 0) - secondMs) <= FRESH_MS,
      );
      return { secondMs, seconds, members };
    });
  }
}
