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

export function rateDecision(
  allowed: boolean,
  rule: string,
  { limit, perMs }: Quota,
  { remaining, waitMs }: Pick<Reading, 'remaining' | 'waitMs'>,
): Decision {
  const resetMs = Math.ceil(waitMs);
  if (allowed) {
    return { allowed, rule, reason: undefined, remaining, retryAfterMs: 0, limit, perMs, resetMs };
  }
  const retryAfterMs = resetMs > 0 ? resetMs : undefined;
  return {
    allowed,
    rule,
    reason: 'rate',
    remaining,
    retryAfterMs,
    limit,
    perMs,
    resetMs: retryAfterMs,
  };
}
