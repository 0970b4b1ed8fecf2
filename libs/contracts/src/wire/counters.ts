import { z } from 'zod';
import { ALGORITHMS } from '../policy/rule';

/** The most requests in one exchange with a store. */
export const MAX_COUNTER_REQUESTS = 1_024;
/** Concurrency slots come back this long after their holder last spoke of them. */
export const SLOT_LEASE_MS = 10_000;

const units = z.number().min(0).max(1e18);

/** The store adds environment and service, so a request cannot name another service's counter. */
const target = {
  /** The rule's `ruleIdentity`. */
  counter: z.string().min(1).max(2_000),
  key: z.string().max(2_000),
  algorithm: z.enum([...ALGORITHMS, 'concurrency']),
  limit: units,
  /** 0 for a concurrency limit. */
  perMs: units,
  capacity: units,
};
const rateTarget = { ...target, algorithm: z.enum(ALGORITHMS), perMs: units.min(1) };

/** One operation on a shared counter. */
export const counterRequestSchema = z.discriminatedUnion('op', [
  /** Debits as much of `want` as there is, or nothing when that is less than `need`. */
  z.object({
    op: z.literal('take'),
    ...rateTarget,
    need: units,
    want: units,
    /** How far into its schedule a leaky bucket may be booked. */
    aheadMs: z.number().min(0).max(250),
  }),
  /** Hands back units of the debit whose reply carried `atMs`. */
  z.object({ op: z.literal('give'), ...rateTarget, units, atMs: z.number() }),
  /**
   * Brings the holder's slots to between `least` and `most`, adds to them as `take` would, and
   * renews them. It states what is held, so it also repairs a lost release or a restarted store.
   */
  z.object({
    op: z.literal('hold'),
    ...target,
    algorithm: z.literal('concurrency'),
    holder: z.int().min(0),
    least: units,
    most: units,
    need: units,
    want: units,
  }),
  /** Changes nothing. `granted` is what counts against the key; `waitMs` is set for windows. */
  z.object({ op: z.literal('peek'), ...target }),
  /** Forgets the key. Only an operator may ask for it. */
  z.object({ op: z.literal('reset'), ...target }),
]);
export type CounterRequest = z.infer<typeof counterRequestSchema>;

export const counterAnswerSchema = z.object({
  granted: z.number().min(0),
  /** Whole units left in the store. */
  remaining: z.number().min(0),
  /** Granted: the time until there is more. Refused: until `need` can pass; 0 when unknown. */
  waitMs: z.number().min(0),
  /** The store's clock. */
  atMs: z.number(),
});
export type CounterAnswer = z.infer<typeof counterAnswerSchema>;

/** Null when the part of the store that holds the key gave no answer. */
export const counterReplySchema = counterAnswerSchema.nullable();
export type CounterReply = z.infer<typeof counterReplySchema>;
