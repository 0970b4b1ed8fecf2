/**
 * An experiment assigns users but counts requests, and one user's requests are alike. So each group
 * is split further, by a hash of the user, into cohorts that are counted apart. How much the cohorts
 * differ tells how far the group's figures can be trusted.
 *
 * A group's counts are one array, indexed by `cohort × COHORT_SLOTS + slot`. It is no longer than a
 * latency histogram, and is packed and merged like one.
 */
export const COHORTS = 32;

/** Admitted and refused together. */
export const COHORT_REQUESTS = 0;
export const COHORT_REFUSED = 1;
export const COHORT_ERRORS = 2;
/** From this slot on: the calls that ended, in bands of latency that are each 1.75 times the last. */
export const COHORT_FIRST_BAND = 3;
export const COHORT_BANDS = 40;
export const COHORT_SLOTS = COHORT_FIRST_BAND + COHORT_BANDS;

const BUCKETS_PER_BAND = 35;

/** The slot that counts a call in the latency histogram's `bucket`. */
export function cohortSlotOf(bucket: number): number {
  return COHORT_FIRST_BAND + ((bucket / BUCKETS_PER_BAND) | 0);
}
