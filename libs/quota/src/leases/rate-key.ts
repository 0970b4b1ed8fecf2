import type { Ask } from './rate-ask';
import type { Terms } from './terms';

/** Demand is measured over about this long. */
export const DEMAND_SPAN_MS = 250;
/** Fewer calls than this in the span make a quiet key. */
const BUSY_CALLS = 8;
const SHORTEST_MEASURE_MS = 10;

/** Units that were debited in the store and can be spent here. Also the receipt for spending. */
export class Lease {
  /** True while its key can spend it. */
  open = false;
  next: Lease | undefined = undefined;
  /** At this many units left, the next lease is asked for. */
  renewAt = -1;

  constructor(
    readonly owner: RateKey,
    readonly terms: Terms,
    public units: number,
    readonly askedMs: number,
    readonly expiresMs: number,
    /** What the store said: when it debited, what it had left, and when it would have more. */
    readonly storeAtMs: number,
    readonly storeRemaining: number,
    readonly moreAtMs: number,
  ) {}
}

/** What an instance remembers of one key of a fleet-wide rate rule. */
export class RateKey {
  /** The oldest open lease, which is spent first. */
  lease: Lease | undefined = undefined;
  /** The latest request to the store, until it is answered. */
  ask: Ask | undefined = undefined;
  storeRemaining = 0;
  /** Until then, a cost of `refusedCost` or more is refused without asking. */
  refusedUntilMs = -Infinity;
  refusedCost = 0;
  retryAtMs = 0;
  /** Calls since `sinceMs`, refused ones included. */
  calls = 0;
  askedMs = 0;

  constructor(
    readonly key: string,
    readonly publicKey: string,
    public terms: Terms,
    private sinceMs: number,
  ) {}

  /** The span that `calls` covers, after older calls have faded from both. */
  measuredMs(nowMs: number): number {
    const elapsedMs = nowMs - this.sinceMs;
    if (elapsedMs <= DEMAND_SPAN_MS) return Math.max(elapsedMs, SHORTEST_MEASURE_MS);
    this.calls *= DEMAND_SPAN_MS / elapsedMs;
    this.sinceMs = nowMs - DEMAND_SPAN_MS;
    return DEMAND_SPAN_MS;
  }

  get busy(): boolean {
    return this.calls >= BUSY_CALLS;
  }

  add(lease: Lease): void {
    lease.open = true;
    let last = this.lease;
    while (last?.next) last = last.next;
    if (last) last.next = lease;
    else this.lease = lease;
  }

  /** Closes the oldest lease. */
  shift(): Lease {
    const lease = this.lease!;
    this.lease = lease.next;
    lease.next = undefined;
    lease.open = false;
    return lease;
  }
}
