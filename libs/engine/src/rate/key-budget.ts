import type { RateCounter } from './rate-counter';

/** After a search that found nothing to evict, new keys share a counter for this long. */
const RETRY_MS = 1_000;

/** The cap on live keys that all of an engine's rate counters share. */
export class KeyBudget {
  readonly counters = new Set<RateCounter>();
  private used = 0;
  private fullUntilMs = -Infinity;

  constructor(readonly maxKeys: number) {}

  /** Makes room for one more key, at the expense of the counter that has most. */
  claim(nowMs: number): boolean {
    if (this.used >= this.maxKeys && nowMs >= this.fullUntilMs) {
      const largest = [...this.counters].reduce((a, b) => (b.size > a.size ? b : a));
      // Evicting a tenth at a time spreads the cost of the search over many new keys.
      const wanted = Math.ceil(largest.size / 10);
      if (largest.evict(wanted, nowMs) < wanted) this.fullUntilMs = nowMs + RETRY_MS;
    }
    if (this.used >= this.maxKeys) return false;
    this.used++;
    return true;
  }

  release(keys: number): void {
    this.used -= keys;
  }
}
