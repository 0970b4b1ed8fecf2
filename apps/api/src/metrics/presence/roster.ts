import { serviceId, type ServiceRef } from '@spillway/contracts';
import { entryOf } from '../series/groups';
import type { Member } from './member';

/** Every replica's instances. One that has moved counts once, where it connected last. */
export class Roster {
  private readonly services = new Map<string, Map<string, Member>>();

  /** `changed` hears of arrivals, departures and applied snapshots, but not of reports. */
  constructor(private readonly changed: (ref: ServiceRef) => void) {}

  count(ref: ServiceRef): number {
    return this.services.get(serviceId(ref))?.size ?? 0;
  }

  members(ref: ServiceRef): Member[] {
    return [...(this.services.get(serviceId(ref))?.values() ?? [])];
  }

  put(member: Member): void {
    const members = entryOf(this.services, serviceId(member.ref), () => new Map());
    const before = members.get(member.id);
    const elsewhere = before && before.replica !== member.replica;
    if (elsewhere && before.connectedAtMs > member.connectedAtMs) return;
    members.set(member.id, member);
    if (!before || before.hash !== member.hash || before.error !== member.error) {
      this.changed(member.ref);
    }
  }

  remove(replica: string, ref: ServiceRef, bootId: string): void {
    const members = this.services.get(serviceId(ref));
    if (members?.get(bootId)?.replica !== replica) return;
    members.delete(bootId);
    if (members.size === 0) this.services.delete(serviceId(ref));
    this.changed(ref);
  }

  /** Makes `members` all that `replica` has. */
  replace(replica: string, members: readonly Member[]): void {
    for (const member of members) this.put(member);
    const kept = new Set(members);
    for (const service of this.services.values()) {
      for (const member of service.values()) {
        if (!kept.has(member)) this.remove(replica, member.ref, member.id);
      }
    }
  }
}
