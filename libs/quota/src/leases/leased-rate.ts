import type { Algorithm } from '@spillway/contracts';
import { detach, EPSILON, Quota } from '@spillway/engine';
import type { Counter, Reading, SharedCounterSpec, Timer } from '@spillway/engine';
import { Sweeper } from '../sweeper';
import { shareOf, type Fleet } from './fleet';
import { LocalRate } from './local-rate';
import { Ask } from './rate-ask';
import { DEMAND_SPAN_MS, Lease, RateKey } from './rate-key';
import { Terms } from './terms';

/** Past this many keys on an instance, a new key asks the store for each call and is not kept. */
export const MAX_TRACKED_KEYS = 100_000;

/** One fleet-wide rate rule on one instance: it debits the store first, and spends here. */
export class LeasedRate implements Counter {
  private readonly keys = new Map<string, RateKey>();
  private readonly terms = new WeakMap<Quota, Terms>();
  /** Oldest first, so one timer serves them all. */
  private readonly open = new Set<Lease>();
  private expiry: Timer | undefined;
  private readonly sweeper: Sweeper;
  private readonly share: LocalRate;
  private closed = false;

  constructor(
    readonly spec: SharedCounterSpec,
    readonly algorithm: Algorithm,
    readonly fleet: Fleet,
  ) {
    this.share = new LocalRate(algorithm, fleet);
    this.sweeper = new Sweeper(fleet.clock, 1_000, (nowMs) => this.sweep(nowMs));
    fleet.counters.add(this);
  }

  get size(): number {
    return Math.max(this.keys.size, this.share.size);
  }

  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean> {
    const state = this.keys.get(key) ?? this.track(key, quota, nowMs);
    if (state.terms.quota !== quota) this.changeQuota(state, quota, nowMs);
    state.calls++;
    for (let lease = state.lease; lease !== undefined; lease = state.lease) {
      if (lease.units < cost || nowMs >= lease.expiresMs) {
        this.end(state, nowMs);
        continue;
      }
      const units = (lease.units -= cost);
      out.receipt = lease;
      out.remaining = lease.storeRemaining + Math.floor(units);
      out.waitMs = lease.moreAtMs > nowMs ? lease.moreAtMs - nowMs : 0;
      if (units <= lease.renewAt) this.renew(lease, cost, nowMs);
      return true;
    }
    if (nowMs < state.refusedUntilMs && cost >= state.refusedCost) {
      out.remaining = state.storeRemaining;
      out.waitMs =
        state.retryAtMs - nowMs + state.terms.accrualMs(cost - Math.max(1, state.refusedCost));
      return false;
    }
    if (this.fleet.link.down) return this.withoutStore(key, quota, cost, nowMs, out);
    if (state.ask?.covers(cost)) return state.ask.join(cost, nowMs, out);
    const ask = (state.ask = new Ask(this, state, cost));
    const admitted = ask.join(cost, nowMs, out);
    this.fleet.link.add(ask);
    return admitted;
  }

  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void {
    if (typeof receipt === 'number') this.share.give(key, quota, cost, nowMs, receipt);
    if (!(receipt instanceof Lease)) return;
    // A call that another rule refused is no demand to lease ahead for.
    receipt.owner.calls = Math.max(0, receipt.owner.calls - 1);
    if (receipt.open) receipt.units += cost;
    else if (this.refund(receipt, cost, nowMs)) receipt.owner.refusedUntilMs = -Infinity;
  }

  withoutStore(key: string, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const { fleet } = this;
    const mode = this.spec.onStoreFailure;
    out.withoutStore = true;
    fleet.decidedWithoutStore++;
    out.receipt = mode === 'share' ? nowMs : undefined;
    out.remaining = mode === 'allow' ? quota.capacity : 0;
    out.waitMs = 0;
    if (mode !== 'share') return mode === 'allow';
    const capacity = shareOf(quota.capacity, fleet);
    if (cost > capacity || capacity === 0) return cost === 0;
    const share = new Quota(shareOf(quota.limit, fleet), quota.perMs, capacity);
    return this.share.take(key, share, cost, nowMs, out);
  }

  /** Opens a lease for spending, until it expires. */
  keep(lease: Lease, nowMs: number): void {
    if (this.closed) {
      this.refund(lease, lease.units, nowMs);
      return;
    }
    lease.owner.add(lease);
    this.open.add(lease);
    if (!this.expiry) this.expire(nowMs);
  }

  /** Sends units back to the store, once, and says whether there were any to send. */
  refund(lease: Lease, unspent: number, nowMs: number): boolean {
    const { terms, owner, storeAtMs: atMs } = lease;
    const { algorithm, fleet, spec } = this;
    const units = terms.refundable(unspent, nowMs - lease.askedMs);
    const windowOver = algorithm === 'fixed-window' && nowMs >= lease.moreAtMs;
    if (units <= EPSILON || windowOver || fleet.link.down) return false;
    const { limit, perMs, capacity } = terms.quota;
    const target = { counter: spec.id, key: owner.publicKey, algorithm, limit, perMs, capacity };
    fleet.link.add({ request: () => ({ op: 'give', ...target, units, atMs }), answered() {} });
    return true;
  }

  close(): void {
    this.closed = true;
    for (const { owner } of this.open) this.end(owner, this.fleet.clock.now());
    this.expiry?.cancel();
    this.sweeper.stop();
    this.share.close();
    this.fleet.trackedKeys -= this.keys.size;
    this.fleet.counters.delete(this);
    this.keys.clear();
  }

  private termsOf(quota: Quota): Terms {
    let terms = this.terms.get(quota);
    if (!terms) this.terms.set(quota, (terms = new Terms(this.algorithm, quota)));
    return terms;
  }

  private track(key: string, quota: Quota, nowMs: number): RateKey {
    const state = new RateKey(detach(key), this.spec.publicKey(key), this.termsOf(quota), nowMs);
    if (
      this.fleet.trackedKeys < Math.min(MAX_TRACKED_KEYS, this.fleet.budget.maxKeys) &&
      !this.closed
    ) {
      this.fleet.trackedKeys++;
      this.keys.set(key, state);
      this.sweeper.start();
    }
    return state;
  }

  /** What was leased or refused under other numbers says nothing about these. */
  private changeQuota(state: RateKey, quota: Quota, nowMs: number): void {
    while (state.lease) this.end(state, nowMs);
    state.terms = this.termsOf(quota);
    state.ask = undefined;
    state.refusedUntilMs = -Infinity;
    state.storeRemaining = 0;
  }

  private renew(lease: Lease, cost: number, nowMs: number): void {
    const { owner } = lease;
    lease.renewAt = -1;
    if (owner.ask || lease.next || nowMs < owner.refusedUntilMs || this.fleet.link.down) return;
    this.fleet.link.add((owner.ask = new Ask(this, owner, cost)));
  }

  /** Closes a key's oldest lease, and returns what is left of it. */
  private end(state: RateKey, nowMs: number): void {
    const lease = state.shift();
    this.open.delete(lease);
    this.refund(lease, lease.units, nowMs);
  }

  private expire(nowMs: number): void {
    const { clock } = this.fleet;
    this.expiry = undefined;
    for (const lease of this.open) {
      if (lease.expiresMs > nowMs + EPSILON) {
        this.expiry = clock.after(lease.expiresMs - nowMs, () => this.expire(clock.now()));
        return;
      }
      this.end(lease.owner, nowMs);
    }
  }

  private sweep(nowMs: number): boolean {
    this.keys.forEach((state, key) => {
      if (state.lease || state.ask || nowMs - state.askedMs < 2 * DEMAND_SPAN_MS) return;
      this.keys.delete(key);
      this.fleet.trackedKeys--;
    });
    return this.keys.size > 0;
  }
}
