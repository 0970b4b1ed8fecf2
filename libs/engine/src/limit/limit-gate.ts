import { RULE_DEFAULTS, type LimitRule, type RuleReport } from '@spillway/contracts';
import { moves, type Adaptation } from '../adaptive/adaptation';
import { AutoLimit } from '../adaptive/auto-limit';
import { MovingRate } from '../adaptive/moving-rate';
import { Reading, type Counter, type Quota } from '../counter';
import type { GroupMark } from '../experiments/group-gates';
import type { Variants } from '../layers';
import { DERIVED_ATTRIBUTES } from '../match/request';
import type { Call } from '../pipeline/call';
import { rateRefusal, refusal } from '../pipeline/decisions';
import { Gate } from '../pipeline/gate';
import { RateCounter } from '../rate/rate-counter';
import type { HotKeys } from '../stats/hot-keys';
import { TopKeys } from '../stats/top-keys';
import { Debit } from './debit';
import { KeyMaker } from './key';
import { isShared, makeCounter, type CounterHost } from './make-counter';
import { Quotas } from './quotas';
import { waitAllowanceMs } from './wait-allowance';
import { WaitQueue, type QueueOwner, type WaitResult } from './wait-queue';

/** How often a queue asks the store for a slot, since one freed elsewhere sends no word. */
const SHARED_POLL_MS = 25;

function isPlain({ queue, overrides, mode, limit }: LimitRule): boolean {
  return !queue && !overrides && mode !== 'shadow' && limit !== 0;
}

/** A rate or concurrency rule: they differ only in their counter, and in when units come back. */
export class LimitGate extends Gate<LimitRule> implements QueueOwner {
  readonly needsEnd: boolean;
  readonly shared: boolean;
  /** True for a bucket, whose units come back at a steady rate. */
  readonly drains: boolean;
  readonly pollMs: number | undefined;
  held = 0;
  /** True when a decision needs only one attribute, so that `PlainCheck` can make it. */
  plain = false;
  keys!: KeyMaker;
  /** For each version of the rule. */
  private quotas: Quotas[] = [];
  readonly counter: Counter;
  /** Undefined until a version of the rule has a limit that moves. */
  adaptation: Adaptation | undefined = undefined;
  /** Undefined until the application asks for them. */
  hotKeys: HotKeys | undefined = undefined;
  private readonly queue: WaitQueue;
  readonly topKeys = new TopKeys();
  private withoutStore = 0;
  /** Reused while the counter answers at once. */
  private reading = new Reading();

  constructor(
    rule: LimitRule,
    readonly host: CounterHost,
    group?: GroupMark,
  ) {
    super(rule, group);
    this.needsEnd = rule.kind === 'concurrency';
    this.shared = isShared(rule, host);
    this.drains = rule.kind === 'rate' && !rule.algorithm?.endsWith('window');
    this.pollMs = this.shared ? SHARED_POLL_MS : undefined;
    this.counter = makeCounter(this, host);
    this.queue = new WaitQueue(this, host.clock);
  }

  override update(rule: LimitRule, variants?: Variants<LimitRule>): void {
    // Another `by` would have made a new gate.
    if (!this.keys || rule.onMissing !== this.rule.onMissing) this.keys = new KeyMaker(rule);
    super.update(rule, variants);
    this.adapt();
    const made = new Map<string, Quota>();
    this.quotas = this.versions.map((version) => new Quotas(version, made));
    const { by } = this.keys;
    const simpleKey = by.length <= 1 && !by.some((name) => DERIVED_ATTRIBUTES.has(name));
    this.plain =
      simpleKey && !this.matches && !this.adaptation?.active && this.versions.every(isPlain);
    if (this.versions.every(({ mode = 'enforce' }) => mode !== 'enforce'))
      this.queue.finishAll('lifted');
    this.queue.wakeAll();
  }

  plainQuota(version: number): Quota {
    return this.quotas[version]!.base;
  }

  reserve(call: Call): boolean | Promise<boolean> {
    if (call.options?.spares?.(this.name)) return true;
    const key = this.keys.keyOf(call);
    if (key === undefined) {
      return (
        this.rule.onMissing === 'skip' ||
        this.tolerates(call) ||
        call.refuse(refusal(this.name, 'access'))
      );
    }
    this.adaptation?.meet?.(call.options?.cost ?? 1, call.nowMs);
    if (this.mayWait(call) && this.queue.has(key))
      return this.enqueue(call, key, this.queue.retryInMs(key));
    const { reading } = this;
    const quota = this.quotaOf(call);
    const verdict = this.take(call, key, quota, call.nowMs, reading);
    if (verdict === true || verdict === false)
      return this.answer(verdict, call, key, quota, reading);
    this.reading = new Reading();
    const answer = verdict.then((admitted) => this.answer(admitted, call, key, quota, reading));
    // A rule in shadow mode delays nobody.
    return this.shadows(call) || answer;
  }

  attempt(call: Call, key: string, out: Reading): boolean | Promise<boolean> {
    return this.take(call, key, this.quotaOf(call), this.host.clock.now(), out);
  }

  undo(call: Call, key: string, { receipt }: Reading): void {
    const quota = this.quotaOf(call);
    (this.adaptation ?? this.counter).give(
      key,
      quota,
      this.costOf(call),
      this.host.clock.now(),
      receipt,
    );
  }

  give({ key, quota, receipt }: Debit, units: number, nowMs: number): void {
    if (this.needsEnd) this.held--;
    (this.adaptation ?? this.counter).give(key, quota, units, nowMs, receipt);
    this.queue.wake(key);
  }

  publicKey(key: string): string {
    return this.keys.publicKey(key, this.host.keySecret);
  }

  refuseWaiting(): void {
    this.queue.finishAll('refused');
  }

  override close(lifted: boolean): void {
    this.queue.finishAll(lifted ? 'lifted' : 'refused');
    this.adaptation?.close();
    this.hotKeys?.close();
    this.counter.close();
  }

  override get idle(): boolean {
    if (this.adaptation?.active) return false;
    return super.idle && this.withoutStore + this.held + this.counter.size + this.queue.size === 0;
  }

  override drain(): RuleReport {
    const { counter, held, withoutStore } = this;
    const evicted = counter instanceof RateCounter ? counter.takeEvicted() : 0;
    const topKeys = this.topKeys
      .drain()
      .filter(() => this.keys.by.length > 0)
      .map(([key, refused]): [string, number] => [this.publicKey(key), refused]);
    this.withoutStore = 0;
    const state = { withoutStore, evicted, held, keys: counter.size, queued: this.queue.size };
    const limit = this.adaptation?.active && this.adaptation.report(this.host.clock.now());
    return {
      ...super.drain(),
      ...state,
      ...(limit && { limit }),
      ...(topKeys.length > 0 && { topKeys }),
    };
  }

  /** A group of an experiment has a part of the stated limit, and the rule's own gate moves. */
  private adapt(): void {
    if (!this.group && this.versions.some(moves)) {
      const running = this.quotas.length > 0;
      this.adaptation ??= this.needsEnd ? new AutoLimit(this) : new MovingRate(this, running);
    }
    this.adaptation?.update(this.versions);
  }

  private quotaOf(call: Call): Quota {
    const version = this.versionOf(call);
    const stated = call.options?.quota ?? this.quotas[version]!.quotaOf(call);
    return this.adaptation?.quotaOf(call, this.versions[version]!, stated) ?? stated;
  }

  private mayWait(call: Call): boolean {
    return (
      this.ruleFor(call).queue !== undefined &&
      call.renewal !== 'under way' &&
      !call.options?.atOnce
    );
  }

  private costOf(call: Call): number {
    const cost = this.needsEnd ? 1 : (call.options?.cost ?? 1);
    // A cost that the rule allows must not be shut out by a group's small part. The whole is charged in full.
    return cost > 1 && this.group ? Math.min(cost, this.quotaOf(call).capacity) : cost;
  }

  private canEverPass(call: Call, quota: Quota): boolean {
    return quota.limit > 0 && this.costOf(call) <= quota.capacity;
  }

  private take(
    call: Call,
    key: string,
    quota: Quota,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    out.receipt = nowMs;
    out.remaining = out.waitMs = 0;
    return (
      this.canEverPass(call, quota) &&
      (this.adaptation ?? this.counter).take(key, quota, this.costOf(call), nowMs, out)
    );
  }

  private answer(
    admitted: boolean,
    call: Call,
    key: string,
    quota: Quota,
    reading: Reading,
  ): boolean | Promise<boolean> {
    this.countOutage(reading);
    if (admitted) {
      this.hotKeys?.add(key);
      call.keep(new Debit(this, key, quota, this.costOf(call), reading));
      if (!this.needsEnd && !this.shadows(call)) call.note(this.name, quota, reading);
      return true;
    }
    const waits = this.mayWait(call) && !this.shadows(call) && this.canEverPass(call, quota);
    if (waits) return this.enqueue(call, key, reading.waitMs);
    return this.refuse(call, key, reading.waitMs, reading.remaining);
  }

  private enqueue(call: Call, key: string, retryInMs: number): boolean | Promise<boolean> {
    const { maxWait, size = RULE_DEFAULTS.queueSize } = this.ruleFor(call).queue!;
    const maxWaitMs = waitAllowanceMs(this, call, maxWait);
    const quota = this.quotaOf(call);
    const turnInMs = retryInMs + (this.drains ? this.queue.ahead(call, key) / quota.ratePerMs : 0);
    const hopeless = !this.canEverPass(call, quota) || (!this.needsEnd && turnInMs > maxWaitMs);
    if (hopeless || !this.queue.makeRoom(call, size)) return this.refuse(call, key, retryInMs, 0);
    return this.queue
      .wait(call, key, maxWaitMs, retryInMs)
      .then((result) => this.afterWait(result, call, key));
  }

  private afterWait(result: WaitResult, call: Call, key: string): boolean | Promise<boolean> {
    call.afterWait();
    if (result === 'lifted') return true;
    if (result === 'aborted') return call.refuse(refusal(this.name, 'aborted'));
    if (result === 'refused') return this.refuse(call, key, this.queue.retryInMs(key), 0);
    return this.answer(true, call, key, this.quotaOf(call), result);
  }

  private refuse(call: Call, key: string, waitMs: number, remaining: number): boolean {
    this.topKeys.add(key);
    if (this.tolerates(call)) return true;
    return call.refuse(
      this.needsEnd
        ? refusal(this.name, 'concurrency', waitMs, remaining)
        : rateRefusal(this.name, this.quotaOf(call), { remaining, waitMs }),
    );
  }

  countOutage(reading: Reading): void {
    if (!reading.withoutStore) return;
    reading.withoutStore = false;
    this.withoutStore++;
  }
}
