import type { ServiceRef } from '@spillway/contracts';
import type { Engine } from '@spillway/engine';
import type { Leases } from '@spillway/quota';
import type { Events } from './events';
import { leasesOn } from './leases-on';
import { ServerLink } from './link/server-link';
import { SocketStore } from './link/socket-store';
import type { Upstream } from './link/upstream';
import type { Log } from './logger';
import type { Settings } from './options';
import { DirectRedis } from './redis/direct-redis';
import type { HeldRules } from './rules/held-rules';
import { RulesCache } from './rules/rules-cache';
import { within } from './within';

/** With cached rules at hand, a silent server delays `ready()` by no more than this. */
const CACHE_GRACE_MS = 500;

/** All that a connected instance has and a standalone one lacks: server, Redis, leases and cache. */
export class FleetMember {
  readonly leases: Leases;
  readonly #service: ServiceRef;
  readonly #socketStore = new SocketStore();
  readonly #redis: DirectRedis | undefined;
  readonly #cache: RulesCache | undefined;
  readonly #firstRules: Promise<void>;
  #stopWaiting!: () => void;
  #rules!: HeldRules;
  #link: ServerLink | undefined;
  #redisTried: Promise<void> | undefined;
  #instances = 1;
  #wasConnected = false;

  constructor(
    private readonly bootId: string,
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly events: Events,
  ) {
    const { environment, service, redis, cacheDir } = settings;
    this.#service = { environment, service: service! };
    this.#firstRules = new Promise((resolve) => {
      // Resolving a promise again takes Node microseconds, and each snapshot would.
      this.#stopWaiting = () => {
        this.#stopWaiting = () => {};
        resolve();
      };
    });
    if (redis) this.#redis = new DirectRedis(redis, this.#service, bootId, log);
    if (cacheDir !== false) this.#cache = new RulesCache(settings, this.#service, log);
    this.leases = leasesOn(settings.store ?? this.#redis?.store ?? this.#socketStore, settings);
  }

  get connected(): boolean {
    return this.#link?.connected ?? false;
  }

  /** Whether rules come from elsewhere, rather than from the application. */
  get managed(): boolean {
    return this.#link !== undefined || !['none', 'local'].includes(this.#rules.source);
  }

  get connectionError(): string | undefined {
    return this.#link?.error;
  }

  start(engine: Engine, rules: HeldRules): void {
    this.#rules = rules;
    this.#cache?.read(({ snapshot, confirmedAtMs, instances }) => {
      rules.restore(snapshot, confirmedAtMs);
      this.#instances = instances;
      this.leases.setInstances(instances);
    });
    const upstream: Upstream = {
      engine,
      rules,
      applied: () => this.#applied(),
      counted: (instances) => this.#counted((engine.instances = instances)),
      reachable: (reachable) => this.#reachable(reachable),
    };
    if (this.settings.url) {
      const { bootId, settings, log } = this;
      this.#link = new ServerLink(bootId, settings, upstream, this.#socketStore, log);
    }
    this.#redisTried = this.#redis?.start(upstream, this.#link);
    // With Redis alone, a first look that finds no rules is the answer.
    if (!this.#link) void this.#redisTried?.then(this.#stopWaiting);
  }

  async ready(): Promise<void> {
    const { readyMs } = this.settings.timing;
    const cached = this.#rules.source === 'cache';
    const rules = cached
      ? within(Math.min(readyMs, CACHE_GRACE_MS), this.#firstRules)
      : this.#firstRules;
    await within(readyMs, Promise.all([rules, this.#redisTried]));
    if (this.#rules.source !== 'none') return;
    const why = this.#rules.hash
      ? `no policy is saved for "${this.#service.service}"`
      : 'no rules have arrived and none are cached';
    this.log.trouble('no rules', `${why}, so every request is admitted`);
  }

  /** Each of the two steps gets half of the time, so that a dead store cannot cost the report. */
  async close(): Promise<void> {
    const stepMs = this.settings.timing.closeMs / 2;
    this.#stopWaiting();
    await within(stepMs, this.leases.close());
    const leaving = [this.#link?.leave(), this.#redis?.leave(), this.#cache?.flush()];
    await within(stepMs, Promise.allSettled(leaving));
    this.#link?.destroy();
    this.#redis?.destroy();
  }

  #applied(): void {
    const { revision, hash, source } = this.#rules;
    this.#stopWaiting();
    this.events.emit('snapshot', { revision, hash, source });
    this.#save();
  }

  #counted(instances: number): void {
    if (instances === this.#instances) return;
    this.#instances = instances;
    this.leases.setInstances(instances);
    this.#save();
  }

  #reachable(connected: boolean): void {
    if (connected) this.leases.probe();
    else if (this.#redis) void this.#redis.catchUp();
    else if (this.#rules.source === 'cache') this.#stopWaiting();
    if (connected === this.#wasConnected) return;
    this.#wasConnected = connected;
    this.events.emit('connection', { connected });
  }

  #save(): void {
    const snapshot = this.#cache && this.#rules.lastGood();
    if (snapshot) {
      this.#cache?.save({
        snapshot,
        confirmedAtMs: this.#rules.confirmedAtMs,
        instances: this.#instances,
      });
    }
  }
}
