import { randomUUID } from 'node:crypto';
import { validatePolicy, type FeatureValue, type Group, type Policy } from '@spillway/contracts';
import {
  Engine,
  type Attributes,
  type CallOptions,
  type Decision,
  type EnterOptions,
  type GuardContext,
  type GuardOptions,
  type HotKey,
  type Permit,
} from '@spillway/engine';
import type { Leases } from '@spillway/quota';
import { Events, type EventName, type Listener } from './events';
import { FleetMember } from './fleet-member';
import { leasesOn } from './leases-on';
import { Log } from './logger';
import { readSettings, type SpillwayOptions } from './options';
import { NodeSensor } from './process-sensor';
import { RefusalEvents } from './refusal-events';
import { HeldRules, type RulesStatus } from './rules/held-rules';
import { Taps } from './taps';

export interface SpillwayStatus extends RulesStatus {
  /** This instance's id on the dashboard. */
  bootId: string;
  /** The degradation level in force; 0 is normal. */
  level: number;
  /** Whether the server is being heard. Always false without a `url`. */
  connected: boolean;
  /** Whether fleet-wide limits are being decided without their store. */
  storeDown: boolean;
  /** How many decisions so far were made without the store, single misses too. */
  decidedWithoutStore: number;
  /** Why the server is not connected, or else why its last snapshot was rejected. */
  error: string | undefined;
}

/** Enforces one service's policy in this process. Make one, and share it. */
export class Spillway {
  /** The `service` option. */
  readonly service: string | undefined;
  readonly #bootId = randomUUID();
  readonly #engine: Engine;
  readonly #events: Events;
  readonly #refusalEvents: RefusalEvents;
  readonly #rules: HeldRules;
  readonly #member: FleetMember | undefined;
  readonly #leases: Leases | undefined;
  #closed: Promise<void> | undefined;

  /** Throws a `TypeError` for a bad option and a `PolicyError` for a bad policy. */
  constructor(options: SpillwayOptions) {
    const settings = readSettings(options);
    const policy = settings.policy === undefined ? undefined : validatePolicy(settings.policy);
    const { labels, maxKeys, ipv6Prefix } = settings;
    const log = new Log(settings.logger);
    this.service = settings.service;
    this.#events = new Events(log);
    if (settings.url || settings.redis) {
      this.#member = new FleetMember(this.#bootId, settings, log, this.#events);
    }
    this.#leases = this.#member?.leases ?? (settings.store && leasesOn(settings.store, settings));
    const reported = settings.url !== undefined;
    this.#engine = new Engine({
      labels,
      maxKeys,
      ipv6Prefix,
      shared: this.#leases,
      sensor: new NodeSensor(),
      trace: reported && settings.record.traffic,
      refusalLog: reported && settings.record.refusals,
    });
    Taps.install(this, this.#engine, reported);
    this.#refusalEvents = new RefusalEvents(this.#engine.refusals, this.#events, reported);
    this.#rules = new HeldRules(this.#engine, log);
    if (policy) this.#rules.setLocal(policy, 0);
    this.#member?.start(this.#engine, this.#rules);
  }

  /** Resolves once there are rules from the server or the cache, or after 2 s. Never rejects. */
  async ready(): Promise<void> {
    await this.#member?.ready();
  }

  /**
   * Decides one request under access, overload and rate rules. The answer is a promise only when it has to
   * wait for a queue or the shared store; `await` suits both. Once an HTTP adapter counts the
   * requests, it is outbound unless told otherwise, so that none counts twice.
   */
  check(
    resource: string,
    attributes?: Attributes,
    options?: CallOptions,
  ): Decision | Promise<Decision> {
    return this.#engine.check(resource, attributes, options);
  }

  /** Decides a call under every kind of rule. The caller must settle an allowed permit. */
  enter(
    resource: string,
    attributes?: Attributes,
    options?: EnterOptions,
  ): Permit | Promise<Permit> {
    return this.#engine.enter(resource, attributes, options);
  }

  /** Runs `fn` if the rules admit it. Without a fallback, a refusal rejects with `RefusedError`. */
  guard<T, F = never>(
    resource: string,
    fn: (context: GuardContext) => T | PromiseLike<T>,
    options?: GuardOptions<T, F>,
  ): Promise<T | F> {
    return this.#engine.guard(resource, fn, options);
  }

  /** A feature's value for a request at the current level; undefined when the policy has none. */
  feature(name: string, request?: Attributes | Permit): FeatureValue | undefined {
    return this.#engine.feature(name, request);
  }

  /** A request's group. `control` also when it takes no part, or the experiment is not running. */
  group(experiment: string, request?: Attributes | Permit): Group {
    return this.#engine.group(experiment, request);
  }

  /**
   * The W3C `baggage` header that carries a request's groups downstream; undefined when it would be
   * empty. It keeps the other members of `header`, or without that argument those of the request's.
   */
  baggage(request?: Attributes | Permit, header?: string | null): string | undefined {
    return this.#engine.baggage(request, header);
  }

  /**
   * The keys that a rule with `by` has lately admitted most on this instance, for filling a cache.
   * Counting starts with the first call for the rule, which therefore gives none.
   */
  hotKeys(rule: string, count = 10): HotKey[] {
    return this.#engine.hotKeys(rule, count);
  }

  /** Replaces a standalone policy and keeps all state. After a `PolicyError` nothing has changed. */
  update(policy: Policy): void {
    if (this.#member?.managed) {
      throw new Error('update() is for standalone use: save this policy on the server instead');
    }
    const revision = this.#rules.revision + 1;
    this.#rules.setLocal(validatePolicy(policy), revision);
    this.#events.emit('snapshot', { revision, hash: undefined, source: 'local' });
  }

  /** Gives a function that removes the listener. What a listener throws is logged. */
  on<Name extends EventName>(name: Name, listener: Listener<Name>): () => void {
    const remove = this.#events.on(name, listener);
    if (name === 'refusal' && !this.#closed) this.#refusalEvents.start();
    return remove;
  }

  status(): SpillwayStatus {
    return {
      ...this.#rules.status(),
      bootId: this.#bootId,
      level: this.#engine.level,
      connected: this.#member?.connected ?? false,
      storeDown: this.#leases?.storeDown ?? false,
      decidedWithoutStore: this.#leases?.decidedWithoutStore ?? 0,
      error: this.#member?.connectionError ?? this.#rules.rejection,
    };
  }

  /** The path templates in the policy, for HTTP adapters. A new array after each change. */
  get routes(): readonly { method: string; path: string }[] {
    return this.#engine.routes;
  }

  /** For HTTP adapters, which say so when they begin to count this service's requests. */
  adapt(): void {
    this.#engine.nestChecks();
  }

  /** Refuses queued calls, returns leases, sends the last report and leaves. Never rejects. */
  close(): Promise<void> {
    if (!this.#closed) {
      this.#engine.close();
      this.#refusalEvents.stop();
      this.#closed = (this.#member ?? this.#leases)?.close() ?? Promise.resolve();
    }
    return this.#closed;
  }
}
