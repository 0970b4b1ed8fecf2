import type { Quota, Reading } from '../counter';
import type { Decision, RefusalReason } from '../decision';

// Every decision has the same fields in the same order, so that V8 gives them all one shape.

function withoutRate(
  rule: string | undefined,
  reason: RefusalReason | undefined,
  remaining: number | undefined,
  retryAfterMs: number | undefined,
): Decision {
  const allowed = reason === undefined;
  return {
    allowed,
    rule,
    reason,
    remaining,
    retryAfterMs,
    limit: undefined,
    perMs: undefined,
    resetMs: undefined,
  };
}

/** For a call that no rate rule applied to. */
export const ALLOWED = Object.freeze(withoutRate(undefined, undefined, undefined, 0));

/** `waitMs` is 0 when nobody knows when a retry can pass. */
export function refusal(
  rule: string,
  reason: RefusalReason,
  waitMs = 0,
  remaining?: number,
): Decision {
  return withoutRate(rule, reason, remaining, waitMs > 0 ? Math.ceil(waitMs) : undefined);
}

type Found = Pick<Reading, 'remaining' | 'waitMs'>;

export function rateAdmission(rule: string, quota: Quota, found: Found): Decision {
  return {
    allowed: true,
    rule,
    reason: undefined,
    remaining: found.remaining,
    retryAfterMs: 0,
    limit: quota.limit,
    perMs: quota.perMs,
    resetMs: Math.ceil(found.waitMs),
  };
}

export function rateRefusal(rule: string, quota: Quota, found: Found): Decision {
  const retryAfterMs = found.waitMs > 0 ? Math.ceil(found.waitMs) : undefined;
  return {
    allowed: false,
    rule,
    reason: 'rate',
    remaining: found.remaining,
    retryAfterMs,
    limit: quota.limit,
    perMs: quota.perMs,
    resetMs: retryAfterMs,
  };
}
