import type { Arrival } from './merge-reports';
import { Groups } from './series/groups';

/** Enough to merge well. More would only be moved about by the garbage collector. */
const OF_ONE_SERVICE = 64;
/** Rows of resources and rules that may wait in all, and that are merged in one go. */
const MAX_ROWS = 100_000;
const BATCH_ROWS = 3_000;
/** A trace counts as one row for each this many characters. */
const TRACE_ROW_LENGTH = 500;

export function rowsOf({
  report: { resources, rules, refusals, trace },
}: Pick<Arrival, 'report'>): number {
  const others = (refusals?.rows.length ?? 0) + (trace?.rows.length ?? 0) / TRACE_ROW_LENGTH;
  return 1 + resources.length + rules.length + others;
}

/**
 * Reports that wait for the rest of their service's. A second that is merged once costs a fraction of
 * one that is encoded, stored and decoded again for every few reports.
 */
export class Gathering<T extends Arrival> {
  private readonly services = new Groups<string, T>();
  private rows = 0;

  /** Gives the batches that should wait no longer. */
  add(arrival: T): T[][] {
    this.services.add(arrival.service, arrival);
    this.rows += rowsOf(arrival);
    if (this.rows > MAX_ROWS) return this.take();
    const own = this.services.get(arrival.service)!;
    if (own.length < OF_ONE_SERVICE) return [];
    this.services.delete(arrival.service);
    for (const each of own) this.rows -= rowsOf(each);
    return [own];
  }

  /** All that waits, in batches that split no service. */
  take(): T[][] {
    const batches: T[][] = [];
    let rows = Infinity;
    for (const own of this.services.values()) {
      if (rows >= BATCH_ROWS) {
        batches.push([]);
        rows = 0;
      }
      batches.at(-1)!.push(...own);
      for (const each of own) rows += rowsOf(each);
    }
    this.services.clear();
    this.rows = 0;
    return batches;
  }
}
