import { z } from 'zod';
import type { SlaTerms } from '../policy/sla';
import { shareRatio } from '../policy/units';

/** Compliance and the error budget are judged over this much of the past. */
export const SLA_WINDOW_MS = 30 * 86_400_000;

/** Multi-window burn-rate alerts: both windows must burn faster than `above`. */
export const BURN_ALERTS = [
  { name: 'fast', above: 14.4, long: '1h', short: '5m' },
  { name: 'slow', above: 6, long: '6h', short: '30m' },
] as const;

/** A service's inbound calls over a window. Refusals with 429 or 403 are in none of the counts. */
export const tallySchema = z.object({
  /** Admitted, or refused with 503. */
  total: z.number(),
  /** Failed, or refused with 503. */
  bad: z.number(),
  /** Ended while the service had a P99 target. */
  timed: z.number(),
  /** Took longer than that target. */
  slow: z.number(),
});
export type Tally = z.infer<typeof tallySchema>;

type Target = Pick<SlaTerms, 'availability'>;
type Calls = Pick<Tally, 'total' | 'bad'>;

/** The share of calls that may be bad. Rounded, since 1 − 0.9995 is not 0.0005 in binary. */
export function allowedBadShare({ availability }: Target): number {
  return Number((1 - shareRatio(availability)).toPrecision(9));
}

/** Null without calls. A call can fail in a later window than admitted it, hence the cap. */
export function badShare({ total, bad }: Calls): number | null {
  return total + bad > 0 ? Math.min(1, bad / total) : null;
}

/** 1 spends the budget exactly as fast as it is earned. Null without calls. */
export function burnRate(calls: Calls, target: Target): number | null {
  const share = badShare(calls);
  return share === null ? null : Number((share / allowedBadShare(target)).toPrecision(9));
}

/** The share of the window's error budget that is unspent; below 0 when it is overspent. */
export function budgetLeft(calls: Calls, target: Target): number | null {
  const rate = burnRate(calls, target);
  return rate === null ? null : 1 - rate;
}

/** Whether the nearest-rank P99 is within its target. Null when no call was timed. */
export function meetsP99({ timed, slow }: Pick<Tally, 'timed' | 'slow'>): boolean | null {
  return timed > 0 ? slow * 100 <= timed : null;
}
