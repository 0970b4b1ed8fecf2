import type { Algorithm } from '@spillway/contracts';

/** The numbers that one request is held to: its rule's, or those of an override. */
export class Quota {
  /** The most that a key can have at hand, and so the highest cost that can ever pass. */
  readonly capacity: number;
  readonly ratePerMs: number;
  /** The inverse of the rate, to spare each decision a division. */
  readonly intervalMs: number;

  /** `perMs` is 0 for a concurrency limit. */
  constructor(
    readonly limit: number,
    readonly perMs: number,
    burst = limit,
  ) {
    this.capacity = limit === 0 ? 0 : burst;
    this.ratePerMs = perMs === 0 ? 0 : limit / perMs;
    this.intervalMs = perMs / limit;
  }
}

/** A counter writes its findings here, into an object of the caller's, to allocate nothing. */
export class Reading {
  /** Whole units left after this call. */
  remaining = 0;
  /** Admitted: the time until there is more. Refused: until a retry can pass; 0 when unknown. */
  waitMs = 0;
  /** Admitted: the counter's own note of the debit, which `give` is handed back. */
  receipt: unknown = undefined;
  /** Set by a shared counter that decided without its store. The caller clears it. */
  withoutStore = false;
}

/** The state of one rate or concurrency rule, for all of its keys. */
export interface Counter {
  /**
   * Debits `cost` (from 0 to `quota.capacity`) from `key`, or refuses and debits nothing. `nowMs` is
   * the engine's `Clock.now()`. A promise never rejects and always settles; `out` is written just
   * before it does, and stays untouched by the caller until then.
   */
  take(
    key: string,
    quota: Quota,
    cost: number,
    nowMs: number,
    out: Reading,
  ): boolean | Promise<boolean>;
  /** Hands back one debit, once: a later rule refused, or a concurrency slot is free again. */
  give(key: string, quota: Quota, cost: number, nowMs: number, receipt: unknown): void;
  /** Live keys. */
  readonly size: number;
  /** The rule is gone, or the engine is closing. */
  close(): void;
}

/** What is fixed for as long as a fleet-wide counter lives. */
export interface SharedCounterSpec {
  /** The same on every instance, and different whenever the rule starts afresh. */
  readonly id: string;
  readonly algorithm: Algorithm | 'concurrency';
  /** What may be sent for a key: itself, or its keyed hash when it is credential-like. */
  publicKey(key: string): string;
  /** These two follow edits of the rule, so read them each time. */
  readonly exact: boolean;
  readonly onStoreFailure: 'share' | 'allow' | 'refuse';
}

/** Makes the counters of `scope: cluster` rules. Without one, they count in this process. */
export interface SharedCounters {
  counter(spec: SharedCounterSpec): Counter;
}
