import {
  Injectable,
  Logger,
  type BeforeApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import {
  serviceId,
  type Hello,
  type InstanceMessage,
  type Report,
  type ServiceRef,
} from '@spillway/contracts';
import { Bus } from '../../bus/bus';
import { Listeners } from '../../bus/listeners';
import { RedisConnection } from '../../redis/redis-connection';
import { ReplicaId } from '../../replicas/replica-id';
import { Settings } from '../../settings/settings';
import { Gossip } from './gossip';
import type { Member } from './member';
import { breakersAfter } from './member-breakers';
import { Roster } from './roster';

type Applied = Extract<InstanceMessage, { type: 'applied' }>;

/** Which instances are connected, to any replica, and what each last said. */
@Injectable()
export class Presence implements OnModuleInit, BeforeApplicationShutdown {
  private readonly listeners = new Listeners<[ServiceRef]>(new Logger(Presence.name));
  private readonly roster = new Roster((ref) => this.listeners.emit(ref));
  /** An instance has two sockets here when it reconnects before its old one is seen to be dead. */
  private readonly own = new Map<string, { member: Member; sockets: number }>();
  private gossip: Gossip | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly bus: Bus,
    private readonly redis: RedisConnection,
    private readonly replicaId: ReplicaId,
  ) {}

  onModuleInit(): void {
    if (!this.redis.client) return;
    this.gossip = new Gossip({
      bus: this.bus,
      redis: this.redis.client,
      replica: this.replicaId.value,
      roster: this.roster,
      beatMs: this.settings.intervalMs('presenceBeat', 1_000),
      ownMembers: () => [...this.own.values()].map(({ member }) => member),
    });
  }

  beforeApplicationShutdown(): void {
    this.own.clear();
    this.gossip?.close();
  }

  joined(ref: ServiceRef, hello: Hello): void {
    const key = keyOf(ref, hello.bootId);
    const member: Member = {
      ref: { environment: ref.environment, service: ref.service },
      replica: this.replicaId.value,
      id: hello.bootId,
      name: hello.labels['instance'] || `${hello.hostname}:${hello.pid}`,
      labels: hello.labels,
      sdkVersion: hello.sdkVersion,
      drills: hello.drills,
      connectedAtMs: Date.now(),
      lastReportAtMs: null,
      hash: null,
      revision: 0,
      skipped: [],
      withoutStore: false,
      cpu: null,
      eventLoopDelayMs: null,
      breakers: [],
    };
    this.own.set(key, { member, sockets: (this.own.get(key)?.sockets ?? 0) + 1 });
    this.update(key, {});
  }

  applied(ref: ServiceRef, bootId: string, { hash, revision, skipped, error }: Applied): void {
    this.update(keyOf(ref, bootId), { hash, revision, skipped, error });
  }

  /** Gives the instance's name, if its socket is on this replica. */
  reported(ref: ServiceRef, bootId: string, report: Report): string | undefined {
    const key = keyOf(ref, bootId);
    const member = this.own.get(key)?.member;
    if (!member) return undefined;
    // In place, since a copy for each report would only be garbage.
    member.lastReportAtMs = Date.now();
    member.withoutStore = report.rules.some((rule) => rule.withoutStore > 0);
    member.cpu = report.cpu;
    member.eventLoopDelayMs = report.eventLoopDelayMs;
    member.breakers = breakersAfter(member.breakers, report.breakers, member.lastReportAtMs);
    this.roster.put(member);
    this.gossip?.tell(key, member);
    return member.name;
  }

  left(ref: ServiceRef, bootId: string): void {
    const key = keyOf(ref, bootId);
    const entry = this.own.get(key);
    if (!entry || --entry.sockets > 0) return;
    this.own.delete(key);
    this.roster.remove(this.replicaId.value, ref, bootId);
    this.gossip?.tell(key, entry.member, true);
  }

  instanceCount(ref: ServiceRef): number {
    return this.roster.count(ref);
  }

  members(ref: ServiceRef): Member[] {
    return this.roster.members(ref);
  }

  /** After an instance has joined, left or applied a snapshot. Returns the way to unsubscribe. */
  onChange(listener: (ref: ServiceRef) => void): () => void {
    return this.listeners.add(listener);
  }

  private update(key: string, change: Partial<Member>): void {
    const entry = this.own.get(key);
    if (!entry) return;
    entry.member = { ...entry.member, ...change };
    this.roster.put(entry.member);
    this.gossip?.tell(key, entry.member);
  }
}

function keyOf(ref: ServiceRef, bootId: string): string {
  return `${serviceId(ref)}/${bootId}`;
}
