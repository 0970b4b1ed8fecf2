import type { CounterAnswer, CounterReply, CounterRequest } from '@spillway/contracts';
import { EPSILON } from '@spillway/engine';
import { Waiting } from './fleet';
import type { LeasedRate } from './leased-rate';
import { Lease, type RateKey } from './rate-key';
import type { Errand } from './store-link';
import type { Terms } from './terms';

/** The next lease is asked for when this share of one is left. */
const RENEW_SHARE = 0.25;

/** One debit of a rate key: for the calls that wait, and on a busy key for those to come. */
export class Ask extends Waiting implements Errand {
  private readonly terms: Terms;
  private sent = false;
  private sentMs = 0;
  private want = 0;
  private ahead = 0;
  /** The demand when it was sent; 0 for a key that leases only what it needs. */
  private callsPerMs = 0;

  /** `typicalCost` is that of the call that caused it, which need not be one that waits. */
  constructor(
    private readonly counter: LeasedRate,
    private readonly state: RateKey,
    private readonly typicalCost: number,
  ) {
    super();
    this.terms = state.terms;
  }

  /** Once it is on its way, it takes only calls that it asked enough for. */
  covers(cost: number): boolean {
    return !this.sent || (cost >= this.need && this.claimed + cost <= this.want);
  }

  request(nowMs: number): CounterRequest {
    const { counter, state, terms, typicalCost } = this;
    const { spec, algorithm, fleet } = counter;
    if (!spec.exact && typicalCost > 0) {
      const measuredMs = state.measuredMs(nowMs);
      if (state.busy) {
        const spare = state.storeRemaining / (4 * fleet.instances);
        this.callsPerMs = state.calls / measuredMs;
        this.ahead =
          typicalCost * terms.callsAhead(this.callsPerMs, measuredMs, typicalCost, spare);
      }
    }
    this.sent = true;
    this.sentMs = state.askedMs = nowMs;
    this.want = this.claimed + this.ahead;
    if (this.need === 0 && this.ahead > 0) this.need = typicalCost;
    return {
      op: 'take',
      counter: spec.id,
      key: state.publicKey,
      algorithm,
      limit: terms.quota.limit,
      perMs: terms.quota.perMs,
      capacity: terms.quota.capacity,
      need: this.need,
      want: this.want,
      aheadMs: this.ahead > 0 ? terms.aheadMs : 0,
    };
  }

  answered(reply: CounterReply, nowMs: number): void {
    const { counter, state, terms } = this;
    if (state.ask === this) state.ask = undefined;
    if (reply === null || reply.granted > this.want + EPSILON) {
      for (const { cost, out, resolve } of this.waiters) {
        resolve(counter.withoutStore(state.key, terms.quota, cost, nowMs, out));
      }
      return;
    }
    const lease = this.leaseOf(reply, nowMs);
    const current = state.terms === terms;
    const short = reply.granted < this.want - EPSILON;
    state.storeRemaining = reply.remaining;
    if (short && current) this.rememberRefusal(reply, nowMs);
    this.serve(lease, short && current ? state.retryAtMs - nowMs : reply.waitMs, nowMs);

    if (lease.units <= EPSILON && this.ahead === 0) return;
    if (this.ahead > 0 && current && nowMs < lease.expiresMs && lease.units > EPSILON) {
      if (!short) lease.renewAt = this.ahead * RENEW_SHARE;
      counter.keep(lease, nowMs);
    } else if (counter.refund(lease, lease.units, nowMs)) state.refusedUntilMs = -Infinity;
  }

  /** Its life is counted from the asking, which no debit can be earlier than. */
  private leaseOf({ granted, atMs, remaining, waitMs }: CounterAnswer, nowMs: number): Lease {
    const { state, terms, sentMs } = this;
    const lifeMs = Math.min(terms.lifeMs, this.counter.algorithm === 'fixed-window' ? waitMs : 1e9);
    const expiresMs = sentMs + lifeMs;
    return new Lease(state, terms, granted, sentMs, expiresMs, atMs, remaining, nowMs + waitMs);
  }

  private rememberRefusal({ remaining, waitMs }: CounterAnswer, nowMs: number): void {
    const { state, terms, callsPerMs } = this;
    const { instances, random } = this.counter.fleet;
    // Jitter keeps the instances from all coming back at once.
    const restMs = callsPerMs > 0 ? terms.restMs(callsPerMs, instances) * (1 - random() / 4) : 0;
    const emptyMs = this.ahead > 0 ? waitMs - terms.aheadMs : waitMs;
    const retryInMs = Math.max(emptyMs, restMs);
    state.retryAtMs = nowMs + retryInMs;
    state.refusedUntilMs = nowMs + Math.min(retryInMs, terms.slackMs);
    state.refusedCost = remaining > 0 ? Math.max(this.need, remaining + 1) : this.need;
  }

  private serve(lease: Lease, retryInMs: number, nowMs: number): void {
    const { counter, state, terms } = this;
    for (const { cost, out, sinceMs, resolve } of this.waiters) {
      if (sinceMs > this.sentMs && sinceMs >= lease.expiresMs) {
        resolve(counter.take(state.key, terms.quota, cost, nowMs, out));
        continue;
      }
      const admitted = cost <= lease.units + EPSILON;
      if (admitted) {
        lease.units = Math.max(0, lease.units - cost);
        out.receipt = lease;
      }
      out.remaining = lease.storeRemaining + Math.floor(lease.units + EPSILON);
      out.waitMs = admitted
        ? lease.moreAtMs - nowMs
        : retryInMs + terms.accrualMs(cost - Math.max(1, this.need));
      resolve(admitted);
    }
  }
}
