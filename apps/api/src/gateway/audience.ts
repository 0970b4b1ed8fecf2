import { toDelta, type ServiceRef, type Snapshot } from '@spillway/contracts';
import { frame, type Link } from './link';

/** One service's instances on this replica, and the snapshot that they should all hold. */
export class Audience {
  /** By boot id. */
  readonly links = new Map<string, Link>();
  private snapshot?: Snapshot;
  private whole?: Buffer;

  constructor(readonly service: ServiceRef) {}

  /** Sends the change to every instance that holds the snapshot before it, and all of it to the rest. */
  show(next: Snapshot): void {
    const base = this.snapshot;
    if (base?.hash === next.hash) return;
    this.snapshot = next;
    this.whole = undefined;
    const delta = base && frame({ type: 'delta', base: base.hash, snapshot: toDelta(base, next) });
    for (const link of this.links.values()) {
      this.catchUp(link, link.sentHash === base?.hash ? delta : undefined);
    }
  }

  /** Sends the snapshot unless the instance has it, may have a newer one, or has too much unread. */
  catchUp(link: Link, delta?: Buffer): void {
    const { snapshot } = this;
    if (!snapshot || link.sentHash === snapshot.hash || link.isCongested) return;
    if (link.mayBeAheadOf(snapshot)) return;
    link.holds = undefined;
    link.sentHash = snapshot.hash;
    link.send(delta ?? (this.whole ??= frame({ type: 'snapshot', snapshot })));
  }

  heartbeat(instances: number, drillWatchedUntilMs: number | undefined): Buffer {
    return frame({
      type: 'heartbeat',
      hash: this.snapshot?.hash ?? null,
      serverTimeMs: Date.now(),
      instances: Math.max(1, instances),
      drillWatchedUntilMs,
    });
  }
}
