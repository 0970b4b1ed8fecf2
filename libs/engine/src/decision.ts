import type { Direction } from '@spillway/contracts';
import type { Quota } from './counter';

/** Whatever has a text of its own, such as a number or an id object, is read as that text. */
export type AttributeValue = string | number | boolean | bigint | null | undefined;
export type Attributes = Readonly<Record<string, AttributeValue>>;

/** Supplies attributes that cost something to read. It is asked only for those that a rule needs. */
export interface AttributeSource {
  /** Header names come in lower case, as `header.x-api-key`. */
  attribute(name: string): AttributeValue;
}

export type RefusalReason =
  | 'access'
  | 'rate'
  | 'concurrency'
  | 'breaker'
  | 'degraded'
  | 'overload'
  /** A drill failed the call. It was admitted, and is already settled as a failure. */
  | 'injected'
  /** The caller's signal fired while the call was waiting in a queue or a drill's delay. */
  | 'aborted';

export interface Decision {
  readonly allowed: boolean;
  /** The rule that refused; when allowed, the rate rule with the least left, if any applied. */
  readonly rule: string | undefined;
  readonly reason: RefusalReason | undefined;
  /** Units left under that rule, when it is a rate or concurrency rule. */
  readonly remaining: number | undefined;
  /** When refused, the time after which a retry can pass, if that is known. 0 when allowed. */
  readonly retryAfterMs: number | undefined;
  /** For a rate rule: its limit for this request, its window, and the time until there is more. */
  readonly limit: number | undefined;
  readonly perMs: number | undefined;
  readonly resetMs: number | undefined;
}

/** The status with which HTTP answers each kind of refusal. */
export function refusalStatus(reason: RefusalReason): 403 | 429 | 503 {
  return reason === 'rate' ? 429 : reason === 'access' ? 403 : 503;
}

export interface CallOptions {
  /** The units that rate rules charge. 1 unless given. */
  cost?: number;
  /** Takes the call out of a queue. */
  signal?: AbortSignal;
  /** `inbound` unless given; for `guard`, `outbound`. */
  direction?: Direction;
}

export interface EnterOptions extends CallOptions {
  /** Asked for what `attributes` lacks. */
  source?: AttributeSource;
  /** A health probe meets only access rules and rules that name its path, and is not counted. */
  probe?: boolean;
  /** Reports the call under the overflow name, to keep names few. It meets its resource's rules. */
  unnamed?: boolean;
}

/** For a server that decides on behalf of a proxy. */
export interface ProxiedOptions extends EnterOptions {
  /** A proxy gives up within moments, so the call is refused where it would have queued. */
  atOnce?: boolean;
  /** True for a rate rule that this call does not meet. */
  spares?(rule: string): boolean;
  /** Stands in for the limit of each rate rule that it meets. */
  quota?: Quota;
}

/** A `check` that is one part of a larger request. */
export interface Revocable {
  readonly decision: Decision;
  /** Another part was refused: refunds this one, and counts it as refused likewise. */
  revoke(refusal: Decision): void;
}

export type Outcome = 'success' | 'failure' | 'ignored' | 'cancelled';

/** A decision on a call that has an end. When allowed, the caller must settle it. */
export interface Permit extends Decision {
  /** Only the first settlement counts. On a refused call it does nothing. */
  settle(outcome: Outcome): void;
  /**
   * Decides an admitted call again, with more attributes, under the rules that have not charged it
   * yet or now give it another key. A refusal refunds everything and settles the call. Gives this same permit.
   */
  extend(attributes: Attributes | undefined): Permit | Promise<Permit>;
}

export interface GuardContext {
  /** Fires when a breaker's timeout passes or the caller's signal does. */
  readonly signal: AbortSignal;
}

export interface GuardOptions<T, F> extends CallOptions, Pick<EnterOptions, 'unnamed'> {
  attributes?: Attributes;
  /** Gets the `RefusedError`, the `TimeoutError` or the call's own error, and answers instead. */
  fallback?: (error: unknown) => F | PromiseLike<F>;
  /** What a breaker makes of a result. Unless it answers, a throw is a failure and a value is not. */
  classify?: (result: { value: T } | { error: unknown }) => Outcome | undefined;
}
