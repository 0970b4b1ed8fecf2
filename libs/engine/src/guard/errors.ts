import type { Decision, RefusalReason } from '../decision';

/** A guarded call did not run. */
export class RefusedError extends Error {
  override readonly name = 'RefusedError';
  readonly rule: string;
  readonly reason: RefusalReason;
  readonly retryAfterMs: number | undefined;

  constructor(
    readonly resource: string,
    readonly decision: Decision,
  ) {
    super(
      decision.reason === 'aborted'
        ? `The call to "${resource}" was aborted while it waited under rule "${decision.rule}"`
        : `The call to "${resource}" was refused by ${decision.reason} rule "${decision.rule}"`,
    );
    this.rule = decision.rule!;
    this.reason = decision.reason!;
    this.retryAfterMs = decision.retryAfterMs;
  }
}

/** A guarded call ran past a breaker's `timeout`. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';

  constructor(
    readonly resource: string,
    readonly rule: string,
    readonly timeoutMs: number,
  ) {
    super(`The call to "${resource}" ran past the ${timeoutMs} ms timeout of rule "${rule}"`);
  }
}
