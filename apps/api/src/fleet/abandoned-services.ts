import { Injectable, type OnModuleInit } from '@nestjs/common';
import { serviceId, type ServiceRef } from '@spillway/contracts';
import { Presence } from '../metrics/presence/presence';
import { Seconds } from '../metrics/series/seconds';
import { Leader } from '../replicas/leader';
import { ServiceStore } from '../services/service-store';
import { Settings } from '../settings/settings';
import { Snapshots } from '../snapshots/snapshots';

const ABANDONED_AFTER_MS = 15 * 60_000;
const LOOKS = 15;

/** Removes services that never had a policy and have long had neither instances nor reports. */
@Injectable()
export class AbandonedServices implements OnModuleInit {
  private readonly afterMs: number;
  /** Starts empty on a new leader, which gives instances the whole time to come back. */
  private unusedSinceMs = new Map<string, number>();

  constructor(
    settings: Settings,
    private readonly leader: Leader,
    private readonly snapshots: Snapshots,
    private readonly presence: Presence,
    private readonly seconds: Seconds,
    private readonly store: ServiceStore,
  ) {
    this.afterMs = settings.intervalMs('serviceAbandoned', ABANDONED_AFTER_MS);
  }

  onModuleInit(): void {
    this.leader.every('Removing abandoned services', this.afterMs / LOOKS, () => this.remove());
  }

  private async remove(): Promise<void> {
    const nowMs = performance.now();
    const unused = this.snapshots.services().filter((ref) => this.isUnused(ref));
    this.unusedSinceMs = new Map(
      unused.map(serviceId).map((id) => [id, this.unusedSinceMs.get(id) ?? nowMs]),
    );
    for (const ref of unused) {
      const isDue = nowMs - this.unusedSinceMs.get(serviceId(ref))! >= this.afterMs;
      if (isDue && this.isUnused(ref)) await this.store.removeIfBlank(ref);
    }
  }

  private isUnused(ref: ServiceRef): boolean {
    if (this.snapshots.peek(ref)?.revision !== 0 || this.presence.instanceCount(ref) > 0) {
      return false;
    }
    // An instance that comes and goes between two looks leaves only its reports.
    const { newestMs } = this.seconds.read(serviceId(ref));
    return newestMs === null || Date.now() - newestMs >= this.afterMs;
  }
}
