import type { ServiceRef } from '@spillway/contracts';
import type { Cluster, Redis } from 'ioredis';
import type { Bus } from '../../bus/bus';
import type { Member } from './member';
import type { Roster } from './roster';

const NEWS_TOPIC = 'presence.news';
/** Asks the replica that it names, or with null every replica, for all of its instances. */
const ASK_TOPIC = 'presence.ask';

const GATHER_MS = 25;
/** A replica that misses this many beats is dead, and its instances drop out. */
const MAX_SILENT_BEATS = 5;

interface News {
  /** Rises by one, so that a lost message is noticed. */
  serial: number;
  /** True if `members` is all that the sender has. */
  whole: boolean;
  members: Member[];
  left: [ref: ServiceRef, bootId: string][];
}

interface GossipOptions {
  bus: Bus;
  redis: Redis | Cluster;
  replica: string;
  roster: Roster;
  beatMs: number;
  ownMembers: () => Member[];
}

/** Tells the other replicas about this one's instances, and keeps theirs in the roster. */
export class Gossip {
  private readonly peers = new Map<string, { serial: number; silentBeats: number }>();
  private readonly unsent = new Map<string, { member: Member; left: boolean }>();
  private readonly subscriptions: (() => void)[];
  private readonly beats: NodeJS.Timeout;
  private gathering: NodeJS.Timeout | undefined;
  private serial = 0;
  private wholeWanted = true;
  private untold = false;
  private redisAnswered = false;

  constructor(private readonly options: GossipOptions) {
    const { bus, replica, beatMs } = options;
    const greet = (): void => {
      for (const peer of this.peers.values()) peer.silentBeats = 0;
      bus.publish(ASK_TOPIC, null);
    };
    this.subscriptions = [
      bus.subscribe<News>(NEWS_TOPIC, (news, from) => {
        if (from !== replica) this.hear(news, from);
      }),
      bus.subscribe<string | null>(ASK_TOPIC, (asked) => {
        if (asked === null || asked === replica) this.tellAll();
      }),
      bus.onResubscribed(greet),
    ];
    this.beats = setInterval(() => this.beat(), beatMs).unref();
    greet();
  }

  tell(key: string, member: Member, left = false): void {
    // A replica that is alone has nobody to tell. The first peer that it hears of is told all.
    if (this.peers.size === 0 && this.options.bus.connected) {
      this.untold = true;
      return;
    }
    this.unsent.set(key, { member, left });
    this.sendSoon();
  }

  close(): void {
    clearInterval(this.beats);
    for (const unsubscribe of this.subscriptions) unsubscribe();
    this.wholeWanted = true;
    this.send();
  }

  private tellAll(): void {
    this.wholeWanted = true;
    this.sendSoon();
  }

  private sendSoon(): void {
    this.gathering ??= setTimeout(() => this.send(), GATHER_MS).unref();
  }

  private send(): void {
    clearTimeout(this.gathering);
    this.gathering = undefined;
    const news: News = { serial: ++this.serial, whole: this.wholeWanted, members: [], left: [] };
    if (news.whole) {
      news.members = this.options.ownMembers();
    } else {
      for (const { member, left } of this.unsent.values()) {
        if (left) news.left.push([member.ref, member.id]);
        else news.members.push(member);
      }
    }
    this.unsent.clear();
    this.wholeWanted = false;
    this.options.bus.publish(NEWS_TOPIC, news);
  }

  private hear({ serial, whole, members, left }: News, from: string): void {
    const { bus, roster } = this.options;
    if (this.untold) {
      this.untold = false;
      this.tellAll();
    }
    const missedSome = this.peers.get(from)?.serial !== serial - 1;
    // The question or its answer can be lost too, so a peer stays out of step until it has told all.
    this.peers.set(from, { serial: whole || !missedSome ? serial : NaN, silentBeats: 0 });
    if (whole) return roster.replace(from, members);
    for (const member of members) roster.put(member);
    for (const [ref, bootId] of left) roster.remove(from, ref, bootId);
    if (missedSome) bus.publish(ASK_TOPIC, from);
  }

  /**
   * Silence counts only while Redis answers. In an outage the last known fleet stands, since each
   * instance's share of a limit is worked out from its size.
   */
  private beat(): void {
    const { bus, redis, roster } = this.options;
    this.send();
    if (this.redisAnswered && bus.connected) {
      for (const [replica, peer] of this.peers) {
        if (++peer.silentBeats <= MAX_SILENT_BEATS) continue;
        this.peers.delete(replica);
        roster.replace(replica, []);
      }
    }
    this.redisAnswered = false;
    redis.ping().then(
      () => (this.redisAnswered = true),
      () => undefined,
    );
  }
}
