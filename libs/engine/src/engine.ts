import {
  LIMITS,
  type Direction,
  type FeatureValue,
  type Group,
  type Policy,
  type Preset,
  type TrafficReport,
} from '@spillway/contracts';
import { Health } from './adaptive/health';
import { systemClock, type Clock, type Timer } from './clock';
import type { SharedCounters } from './counter';
import type {
  Attributes,
  CallOptions,
  Decision,
  EnterOptions,
  GuardOptions,
  Permit,
  ProxiedOptions,
  Revocable,
} from './decision';
import { Features } from './degradation/features';
import { Drills } from './drills/drills';
import type { Injector } from './drills/injector';
import type { EngineContent, EngineOptions } from './engine-options';
import { Experiments } from './experiments/experiments';
import { Run, runGuarded, type Guarded } from './guard/guard';
import { resolveLayers } from './layers';
import type { Route } from './match/match-index';
import { DEFAULT_IPV6_PREFIX, Request } from './match/request';
import { Call } from './pipeline/call';
import { Gates } from './pipeline/gates';
import { Plan, Plans } from './pipeline/plans';
import type { RuleSet } from './pipeline/rule-set';
import { KeyBudget } from './rate/key-budget';
import { keepSwept } from './rate/sweeper';
import { RefusalLedger } from './refusals/ledger';
import type { HotKey } from './stats/hot-keys';
import { Recorder } from './trace/recorder';
import { TurningPoint } from './turning-point';

/** Every decision that Spillway makes. It does no I/O, and takes all time from its clock. */
export class Engine {
  readonly clock: Clock;
  readonly labels: Attributes;
  readonly ipv6Prefix: number;
  readonly budget: KeyBudget;
  readonly health: Health;
  readonly sharesAll: boolean;
  shared: SharedCounters | undefined = undefined;
  keySecret = '';
  /** The service's instances, which divide the room in traces and in the refusal log. */
  instances = 1;
  recording = false;
  /** The direction of a `check` that states none. Set it with `nestChecks`. */
  checks: Direction = 'inbound';
  /** Sees each report of `drain` before its caller does. */
  onDrained: ((report: TrafficReport) => void) | undefined = undefined;
  readonly recorder: Recorder | undefined;
  readonly refusals = new RefusalLedger(this);
  private readonly refusalLog: boolean;
  readonly experiments: Experiments = new Experiments(this);
  readonly drills: Drills = new Drills(this);
  injector: Injector | undefined = undefined;
  private readonly gates = new Gates(this);
  private readonly plans: Plans;
  private content: EngineContent = { policy: {} };
  private policy: Policy = {};
  private presets: readonly Preset[] = [];
  private features: Features | undefined = undefined;
  private serverOffsetMs: number | undefined = undefined;
  private readonly turningPoint = new TurningPoint(this, () => this.apply(this.content));
  private readonly sweeper: Timer;
  /** Most callers ask about the same resource again. */
  private lastResource: string | undefined = undefined;
  private lastPlan = new Plan('');

  constructor(options: EngineOptions = {}) {
    this.clock = options.clock ?? systemClock;
    this.labels = { ...options.labels };
    this.ipv6Prefix = options.ipv6Prefix ?? DEFAULT_IPV6_PREFIX;
    this.budget = new KeyBudget(options.maxKeys ?? LIMITS.keys);
    this.health = new Health(this.clock, options.sensor);
    this.shared = options.shared;
    this.sharesAll = options.sharesAll ?? false;
    this.plans = new Plans(this);
    this.recorder = options.trace ? new Recorder(this) : undefined;
    this.refusals.open = this.refusalLog = options.refusalLog ?? false;
    this.sweeper = keepSwept(this.budget, this.clock);
  }

  get ruleSet(): RuleSet {
    return this.gates.ruleSet;
  }

  /** The path templates that the policy names. */
  get routes(): readonly Route[] {
    return this.gates.ruleSet.routes;
  }

  get sla(): Policy['sla'] {
    return this.content.policy.sla;
  }

  /** The degradation level in force; 0 is normal. */
  get level(): number {
    return this.presets.at(-1)?.level ?? 0;
  }

  /** Takes a validated policy. A rule that is the same object as last time is not compiled again. */
  apply(content: EngineContent): void {
    this.content = content;
    this.keySecret = content.keySecret ?? this.keySecret;
    const nowMs = this.serverNowMs();
    const resolved = resolveLayers(content, nowMs);
    this.experiments.apply(resolved.policy, resolved.experiments);
    this.gates.apply(resolved);
    this.drills.apply(resolved.drill);
    this.recorder?.follow(resolved.rules);
    if (content.revision !== undefined) this.refusals.setRevision(content.revision);
    this.policy = resolved.policy;
    this.presets = resolved.presets;
    this.features = undefined;
    this.lastResource = undefined;
    this.turningPoint.await(nowMs, resolved.untilMs);
  }

  /** Live state and schedules go by the server's clock, whatever this machine's says. */
  setServerTime(serverNowMs: number): void {
    this.serverOffsetMs = serverNowMs - this.clock.now();
    this.turningPoint.look();
  }

  /** Something else counts the requests that come in, so from now on `check` must not count them again. */
  nestChecks(): void {
    this.checks = 'outbound';
    this.plans.outdate();
    this.lastResource = undefined;
  }

  serverNowMs(): number {
    const { clock, serverOffsetMs } = this;
    return serverOffsetMs === undefined ? clock.wall() : clock.now() + serverOffsetMs;
  }

  check(
    resource: string,
    attributes?: Attributes,
    options?: CallOptions,
  ): Decision | Promise<Decision> {
    const plan = this.planFor(resource);
    const { sole, index } = plan;
    const short = sole !== undefined && options === undefined && !this.recording;
    if (short && (!index || index.misses(attributes))) {
      const decision = sole.checkPlain(attributes);
      if (decision !== undefined) return decision;
    }
    return this.checkFully(resource, attributes, options);
  }

  checkProxied(
    resource: string,
    attributes: Attributes | undefined,
    options: ProxiedOptions,
  ): Revocable | Promise<Revocable> {
    return this.begin(resource, 'inbound', attributes, options, false);
  }

  enter(
    resource: string,
    attributes?: Attributes,
    options?: EnterOptions,
  ): Permit | Promise<Permit> {
    const call = this.begin(resource, 'inbound', attributes, options, true);
    return this.injector === undefined ? call : this.injector.after(call);
  }

  guard<T, F = never>(
    resource: string,
    work: Guarded<T>,
    options?: GuardOptions<T, F>,
  ): Promise<T | F> {
    try {
      if (this.injector !== undefined) work = this.injector.around(resource, work);
      if (options?.unnamed) return this.guardFully(resource, work, options);
      const plan = this.planFor(resource);
      const usual = options?.cost === undefined && options?.direction === undefined;
      const alone = usual && (!plan.index || plan.index.misses(options?.attributes));
      const call =
        alone && !this.recording
          ? plan.soleBreaker?.enterPlain(resource, plan, options?.attributes)
          : undefined;
      return call ? new Run(call, options).start(work) : this.guardFully(resource, work, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** A feature's value for a request at the current level; undefined when the policy has none. */
  feature(name: string, subject?: Attributes | Permit): FeatureValue | undefined {
    this.features ??= new Features(this.policy, this.presets, this.experiments.running.values());
    return this.features.valueOf(name, this.requestOf(subject));
  }

  group(experiment: string, subject?: Attributes | Permit): Group {
    return this.experiments.groupOf(experiment, this.requestOf(subject));
  }

  /** The running experiments that a request takes part in. It spends nothing. */
  groups(resource: string, attributes?: Attributes): Record<string, Group> {
    return Object.fromEntries(
      this.experiments.groupsOf(this.requestOf({ ...attributes, resource })),
    );
  }

  baggage(subject?: Attributes | Permit, header?: string | null): string | undefined {
    return this.experiments.baggageOf(this.requestOf(subject), header);
  }

  hotKeys(rule: string, count: number): HotKey[] {
    return this.gates.hotKeys(rule, count);
  }

  /** What happened since the last call. */
  drain(): TrafficReport {
    const report = this.drainCounts();
    const trace = this.recorder?.drain();
    const refusals = this.refusals.drain();
    const drill = this.drills.drain();
    if (trace) report.trace = trace;
    if (drill) report.drill = drill;
    if (refusals && this.refusalLog) report.refusals = refusals;
    this.onDrained?.(report);
    return report;
  }

  /** The same, but for the sample of traffic and the refusal log, which stay as they are. */
  drainCounts(): TrafficReport {
    const { rules, breakers } = this.gates.drain();
    breakers.sort((a, b) => Number(a.state === 'closed') - Number(b.state === 'closed'));
    this.lastResource = undefined;
    const groups = this.experiments.drain();
    return {
      resources: this.plans.drain(),
      rules,
      breakers: breakers.slice(0, LIMITS.resources),
      ...(groups && { groups }),
    };
  }

  /** Refuses waiting calls and lets go of shared counters. Later calls are counted in this process. */
  close(): void {
    this.sweeper.cancel();
    this.health.close();
    this.gates.close();
    this.shared = undefined;
    this.apply(this.content);
    this.drills.apply(undefined);
    this.turningPoint.cancel();
  }

  private requestOf(subject: Attributes | Permit | undefined): Request {
    if (subject instanceof Request) return subject;
    const attributes = subject as Attributes | undefined;
    return new Request(String(attributes?.resource ?? ''), 'inbound', attributes, undefined, this);
  }

  private planFor(resource: string): Plan {
    const same = resource === this.lastResource && resource !== undefined;
    return same ? this.lastPlan : this.turnTo(resource);
  }

  private turnTo(resource: string): Plan {
    this.lastPlan = this.plans.get(resource, this.gates.ruleSet);
    this.lastResource = resource;
    return this.lastPlan;
  }

  private checkFully(
    resource: string,
    attributes: Attributes | undefined,
    options: CallOptions | undefined,
  ): Decision | Promise<Decision> {
    const call = this.begin(resource, this.checks, attributes, options, false);
    return call instanceof Call ? call.decision : call.then((decided) => decided.decision);
  }

  private guardFully<T, F>(
    resource: string,
    work: Guarded<T>,
    options: GuardOptions<T, F> | undefined,
  ): Promise<T | F> {
    const call = this.begin(resource, 'outbound', options?.attributes, options, true);
    if (call instanceof Call) return runGuarded(call, work, options);
    return call.then((decided) => runGuarded(decided, work, options));
  }

  private begin(
    resource: string,
    usual: Direction,
    attributes: Attributes | undefined,
    options: EnterOptions | undefined,
    hasEnd: boolean,
  ): Call | Promise<Call> {
    const cost = options?.cost ?? 1;
    if (!(Number.isFinite(cost) && cost >= 0)) {
      throw new RangeError(`A cost must be a finite number from 0 up, not ${String(cost)}`);
    }
    const direction = options?.direction ?? usual;
    if (direction !== 'inbound' && direction !== 'outbound') {
      throw new TypeError(`A direction is "inbound" or "outbound", not ${String(direction)}`);
    }
    return new Call(
      options?.unnamed ? this.plans.unnamed(resource, this.gates.ruleSet) : this.planFor(resource),
      resource,
      direction,
      attributes,
      options,
      hasEnd,
      this,
    ).decide();
  }
}
