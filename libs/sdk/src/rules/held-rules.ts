import {
  LIMITS,
  type Holds,
  type Policy,
  type SkippedRule,
  type SnapshotEnvelope,
} from '@spillway/contracts';
import type { Engine } from '@spillway/engine';
import { messageOf, type Log } from '../logger';
import { readRules } from './read-rules';
import { checkLocalSla } from './read-sla';
import { readTrial } from './read-trial';

/** `local` is the constructor's `policy`, or `update()`. With `none`, everything is admitted. */
export type RuleSource = 'none' | 'local' | 'cache' | 'server' | 'redis';

export interface RulesStatus {
  source: RuleSource;
  revision: number;
  /** Of the last snapshot that was accepted. */
  hash: string | undefined;
  /** The time since the rules were last known to be current. It grows while the server is away. */
  ageMs: number | undefined;
  /** Rules, features and presets that this version cannot read. Each keeps its last version, if it had one. */
  skipped: readonly SkippedRule[];
}

/** The rules in force, and where they came from. Only something whole and valid replaces them. */
export class HeldRules {
  source: RuleSource = 'none';
  revision = 0;
  skipped: readonly SkippedRule[] = [];
  /** The last snapshot accepted from the server or Redis, as it came: the base of the next delta. */
  pushed: SnapshotEnvelope | undefined;
  /** Why the last snapshot was rejected, until a good one comes. */
  rejection: string | undefined;
  confirmedAtMs = 0;
  #policy: Policy | undefined;
  /** What its rules were read from, unless any was skipped. */
  #raws: readonly unknown[] | undefined;
  #cachedHash: string | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly log: Log,
  ) {}

  get hash(): string | undefined {
    return this.pushed?.hash;
  }

  /** Undefined unless the rules came from a control plane. */
  get holds(): Holds | undefined {
    const hash = this.hash ?? this.#cachedHash;
    if (hash === undefined || this.source === 'none' || this.source === 'local') return undefined;
    return { hash: hash.slice(0, 200), revision: this.revision };
  }

  setLocal(policy: Policy, revision: number): void {
    checkLocalSla(policy);
    this.engine.apply({ policy, revision });
    this.#hold(policy, 'local', revision, Date.now());
  }

  /** Takes the cache's rules. Throws, with nothing changed, when they are malformed. */
  restore(snapshot: SnapshotEnvelope, confirmedAtMs: number): void {
    this.#apply(snapshot, 'cache', confirmedAtMs);
    this.#cachedHash = snapshot.hash;
  }

  /** Whether `snapshot` was new and good, and so is now in force. Never throws. */
  accept(snapshot: SnapshotEnvelope, source: 'server' | 'redis'): boolean {
    if (this.confirm(snapshot.hash)) {
      if (snapshot.policy) this.source = source;
      return false;
    }
    try {
      this.#apply(snapshot, source, Date.now());
    } catch (error) {
      this.reject(messageOf(error));
      return false;
    }
    this.pushed = snapshot;
    this.confirm(snapshot.hash);
    return true;
  }

  reject(reason: string): void {
    this.rejection = `a malformed snapshot was rejected: ${reason}`.slice(0, 500);
    this.log.trouble('snapshot', `${this.rejection}. The last good rules stay in force`);
  }

  /** Whether the snapshot in force is the one whose hash is `current`. */
  confirm(current: string): boolean {
    if (current !== this.hash) return false;
    if (this.pushed?.policy) this.confirmedAtMs = Date.now();
    this.rejection = undefined;
    this.log.recovered('snapshot');
    return true;
  }

  /** What a restart should enforce. The application's own policy is not for the cache to keep. */
  lastGood(): SnapshotEnvelope | undefined {
    if (!this.pushed || !this.#policy || this.source === 'local') return undefined;
    return { ...this.pushed, revision: this.revision, policy: this.#policy };
  }

  status(): RulesStatus {
    const { source, revision, hash, skipped } = this;
    const ageMs = source === 'none' ? undefined : Math.max(0, Date.now() - this.confirmedAtMs);
    return { source, revision, hash, ageMs, skipped };
  }

  #apply(snapshot: SnapshotEnvelope, source: RuleSource, confirmedAtMs: number): void {
    const saved = snapshot.policy && readRules(snapshot.policy, this.#policy, this.#raws);
    const policy = saved?.policy ?? this.#policy ?? {};
    const tried = readTrial(snapshot.live, policy);
    this.engine.apply({
      policy,
      live: tried.live,
      keySecret: snapshot.keySecret,
      revision: snapshot.policy ? snapshot.revision : this.revision,
    });
    if (!saved) return;
    const skipped = [...tried.skipped, ...saved.skipped].slice(0, LIMITS.rules);
    this.#hold(policy, source, snapshot.revision, confirmedAtMs);
    this.skipped = skipped;
    if (saved.skipped.length === 0) this.#raws = snapshot.policy!.rules;
    if (skipped.length === 0) return this.log.recovered('skipped');
    const list = skipped.slice(0, 5).map(({ rule, reason }) => `${rule} (${reason})`);
    this.log.trouble('skipped', `upgrade the SDK, which cannot read: ${list.join(', ')}`);
  }

  #hold(policy: Policy, source: RuleSource, revision: number, confirmedAtMs: number): void {
    this.#policy = policy;
    this.#raws = undefined;
    this.source = source;
    this.revision = revision;
    this.confirmedAtMs = confirmedAtMs;
  }
}
