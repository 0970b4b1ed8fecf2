import type { CounterReply, CounterRequest } from '@spillway/contracts';
import { EPSILON, type Reading, type SharedCounterSpec } from '@spillway/engine';
import { shareOf, Waiting, type Fleet } from './fleet';
import type { Errand } from './store-link';

/** A slot can be freed at any moment, so a refusal is remembered only briefly. */
const REFUSAL_MS = 20;
/** Held slots are renewed three times within their lease. */
const RENEW_MS = 3_000;
/** Calls between two reviews that make a key busy. */
const BUSY_CALLS = 8;

/** One `hold` request: a release, a renewal, and a debit for whoever waits, all in one. */
class Hold extends Waiting implements Errand {
  want = 0;

  constructor(private readonly state: SlotKey) {
    super();
  }

  request(nowMs: number): CounterRequest {
    return this.state.word(this, nowMs);
  }

  answered(reply: CounterReply, nowMs: number): void {
    this.state.hear(this, reply && reply.granted <= this.want + EPSILON ? reply : null, nowMs);
  }
}

/**
 * One instance's slots of one key. A busy key keeps some spare, so that its calls need no round
 * trip, but only while over half of the limit is free: near the limit every slot goes straight back.
 */
export class SlotKey {
  private inUse = 0;
  /** What the store counts for this instance, once it has heard everything. */
  private owned = 0;
  /** Asked for in requests that are on their way. */
  private asked = 0;
  private flights = 0;
  private unsent: Hold | undefined;
  /** The store may hold another figure than `owned`. */
  private stale = false;
  private toldMs = 0;
  private storeRemaining = 0;
  private refusedUntilMs = -Infinity;
  private refusedCost = 0;
  /** Since the last review. */
  private calls = 0;
  private peak = 0;
  private wasBusy = false;
  private closed = false;

  constructor(
    private readonly publicKey: string,
    private limit: number,
    private readonly spec: SharedCounterSpec,
    private readonly fleet: Fleet,
  ) {}

  take(limit: number, cost: number, nowMs: number, out: Reading): boolean | Promise<boolean> {
    if (limit !== this.limit) {
      this.limit = limit;
      this.storeRemaining = 0;
      this.refusedUntilMs = -Infinity;
      this.trim(0);
    }
    this.calls++;
    if (this.fleet.link.down) return this.withoutStore(cost, out);
    if (this.use(cost, out)) return true;
    if (nowMs < this.refusedUntilMs && cost >= this.refusedCost) return false;
    if (this.unsent) return this.unsent.join(cost, nowMs, out);
    const hold = new Hold(this);
    const admitted = hold.join(cost, nowMs, out);
    this.fleet.link.add((this.unsent = hold));
    return admitted;
  }

  give(cost: number): void {
    this.inUse = this.inUse - cost > EPSILON ? this.inUse - cost : 0;
    this.refusedUntilMs = -Infinity;
    if (!this.keepsSpare()) this.trim(0);
  }

  /** Returns unused spares and renews the rest. False when the key can be forgotten. */
  review(nowMs: number): boolean {
    this.wasBusy = this.calls >= BUSY_CALLS;
    this.trim(this.keepsSpare() ? this.peak : 0);
    this.calls = 0;
    this.peak = this.inUse;
    const overdue = nowMs - this.toldMs >= RENEW_MS;
    // While it has spares, it keeps hearing how much the store has left.
    if (this.stale || this.owned > this.inUse || (this.owned > 0 && overdue)) this.tell();
    return this.owned > 0 || this.flights > 0 || !!this.unsent || (this.stale && !overdue);
  }

  close(): void {
    this.closed = true;
    this.inUse = 0;
    this.trim(0);
  }

  word(hold: Hold, nowMs: number): CounterRequest {
    const { limit, owned, fleet } = this;
    const spare = Math.min(hold.claimed + owned / 4, this.storeRemaining / (4 * fleet.instances));
    const most = owned + this.asked;
    hold.want = hold.claimed + (hold.claimed > 0 && this.keepsSpare() ? Math.floor(spare) : 0);
    this.asked += hold.want;
    this.flights++;
    this.unsent = undefined;
    this.stale = false;
    this.toldMs = nowMs;
    return {
      op: 'hold',
      counter: this.spec.id,
      key: this.publicKey,
      algorithm: 'concurrency',
      limit,
      perMs: 0,
      capacity: limit,
      holder: fleet.holder,
      least: owned,
      most,
      need: hold.need,
      want: hold.want,
    };
  }

  hear({ want, need, waiters }: Hold, reply: CounterReply, nowMs: number): void {
    this.asked = --this.flights === 0 ? 0 : Math.max(0, this.asked - want);
    if (!reply) {
      this.stale = true;
      for (const { cost, out, resolve } of waiters) resolve(this.withoutStore(cost, out));
      return;
    }
    this.owned += reply.granted;
    this.storeRemaining = reply.remaining;
    for (const { cost, out, resolve } of waiters) resolve(this.use(cost, out));
    if (reply.granted < want - EPSILON) {
      this.refusedUntilMs = nowMs + REFUSAL_MS;
      this.refusedCost = Math.max(need, reply.remaining + EPSILON);
      // A later request left room for all of this one, which may have hidden a release.
      if (this.flights > 0) this.tell();
    }
    if (this.closed) this.close();
    else if (!this.keepsSpare()) this.trim(0);
  }

  private use(cost: number, out: Reading): boolean {
    const admitted = this.inUse + cost <= this.owned + EPSILON;
    if (admitted) this.peak = Math.max(this.peak, (this.inUse += cost));
    out.remaining = this.storeRemaining + Math.floor(this.owned - this.inUse + EPSILON);
    out.waitMs = 0;
    return admitted;
  }

  /** Slots taken here are stated to the store when it is back. */
  private withoutStore(cost: number, out: Reading): boolean {
    const mode = this.spec.onStoreFailure;
    const share = mode === 'share' ? shareOf(this.limit, this.fleet) : 0;
    const admitted = mode === 'allow' || this.inUse + cost <= share + EPSILON;
    if (admitted) {
      this.owned = Math.max(this.owned, (this.inUse += cost));
      this.stale = true;
    }
    out.withoutStore = true;
    this.fleet.decidedWithoutStore++;
    out.remaining = Math.max(0, Math.floor((mode === 'allow' ? this.limit : share) - this.inUse));
    out.waitMs = 0;
    return admitted;
  }

  private keepsSpare(): boolean {
    const busy = this.wasBusy || this.calls >= BUSY_CALLS;
    return busy && !this.spec.exact && this.storeRemaining > this.limit / 2;
  }

  /** Gives up the slots that are neither in use nor among the first `keep`. */
  private trim(keep: number): void {
    const owned = Math.max(this.inUse, keep);
    if (owned >= this.owned) return;
    this.owned = owned;
    this.tell();
  }

  private tell(): void {
    if (this.fleet.link.down) this.stale = true;
    else if (!this.unsent) this.fleet.link.add((this.unsent = new Hold(this)));
  }
}
