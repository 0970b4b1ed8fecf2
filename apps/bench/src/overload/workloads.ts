export type Work = 'cpu' | 'pool';
export type Subject = 'spillway' | 'none' | 'under-pressure';

/** A handler that computes this long. With capacity halved, twice as long. */
export const CPU_MS = 4;
/** A handler that holds one of these slots for about this long. Halved, there are half as many. */
export const POOL = { slots: 10, ms: 20 };

/** Calls a second if nothing but the work took time. */
export const NOMINAL_PER_S: Record<Work, number> = {
  cpu: 1_000 / CPU_MS,
  pool: (POOL.slots * 1_000) / POOL.ms,
};
