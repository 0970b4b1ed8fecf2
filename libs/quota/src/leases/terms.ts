import type { Algorithm } from '@spillway/contracts';
import { SLIDING_CELLS, type Quota } from '@spillway/engine';
import { isBucket } from '../store';

/** A busy key aims at this many decisions for each call to the store. */
const DECISIONS_A_CALL = 128;
const SHORTEST_LEASE_MS = 50;

/**
 * The timing of one quota's leases. Everything that lets a unit be used away from the moment of its
 * debit comes out of one slack, min(250 ms, per / 4): the life of the lease, the booking of a leaky
 * bucket ahead, and the grace in which a refund counts in full.
 */
export class Terms {
  readonly slackMs: number;
  readonly lifeMs: number;
  readonly aheadMs: number;
  private readonly graceMs: number;
  private readonly longestLeaseMs: number;
  private readonly longestRestMs: number;

  constructor(
    private readonly algorithm: Algorithm,
    readonly quota: Quota,
  ) {
    const paced = algorithm === 'leaky-bucket';
    this.slackMs = Math.min(250, quota.perMs / 4);
    // A leaky bucket stores nothing up, so the time booked ahead is all that its leases can draw on.
    this.graceMs = (paced ? 0.1 : 0.2) * this.slackMs;
    this.aheadMs = paced ? 0.5 * this.slackMs : 0;
    this.lifeMs = this.slackMs - this.graceMs - this.aheadMs;
    // How long the counter takes to fill. Leases must stay small beside it, and a rest short of it.
    const fillMs = paced ? this.aheadMs : quota.capacity / quota.ratePerMs || 0;
    this.longestLeaseMs = Math.min(this.lifeMs * 0.6, paced ? fillMs / 2 : fillMs / 8);
    this.longestRestMs = {
      'token-bucket': fillMs / 2,
      'leaky-bucket': fillMs / 2,
      'fixed-window': 0,
      'sliding-window': quota.perMs / SLIDING_CELLS / 2,
    }[algorithm];
  }

  /**
   * The calls to lease ahead for. `measuredMs` keeps a short burst from passing for a steady rate,
   * and `spare` keeps one instance from holding the last units of a slow limit.
   */
  callsAhead(callsPerMs: number, measuredMs: number, cost: number, spare: number): number {
    const wantedMs = Math.max(SHORTEST_LEASE_MS, DECISIONS_A_CALL / callsPerMs);
    const calls = callsPerMs * Math.min(wantedMs, this.longestLeaseMs, measuredMs);
    const most = Math.max(this.quota.ratePerMs * this.slackMs, this.aheadMs > 0 ? 0 : spare);
    return Math.floor(Math.min(calls, most / cost));
  }

  /**
   * How long a busy key leaves an empty counter alone. It fills meanwhile, so nothing is lost, and
   * the more instances there are the sooner one of them collects.
   */
  restMs(callsPerMs: number, instances: number): number {
    const wantedMs = Math.max(SHORTEST_LEASE_MS, DECISIONS_A_CALL / callsPerMs);
    return Math.min(wantedMs, SHORTEST_LEASE_MS * instances, this.longestRestMs, this.slackMs);
  }

  /** The store's wait is for the least cost asked. A token bucket needs this long for more. */
  accrualMs(units: number): number {
    return this.algorithm === 'token-bucket' && units > 0 ? units / this.quota.ratePerMs : 0;
  }

  /**
   * The part of unspent units that may go back. A bucket may have drained them already, and handing
   * those back too would cancel somebody else's debit.
   */
  refundable(units: number, heldMs: number): number {
    if (!isBucket(this.algorithm)) return units;
    return units - Math.max(0, heldMs - this.graceMs) * this.quota.ratePerMs;
  }
}
