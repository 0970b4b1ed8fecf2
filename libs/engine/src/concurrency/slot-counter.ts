import type { Counter, Quota, Reading } from '../counter';
import { EPSILON } from '../rate/meter';

/** One concurrency rule's slots, in this process. A key exists only while a call holds a slot. */
export class SlotCounter implements Counter {
  private readonly held = new Map<string, number>();

  get size(): number {
    return this.held.size;
  }

  take(key: string, quota: Quota, cost: number, _nowMs: number, out: Reading): boolean {
    const before = this.held.get(key) ?? 0;
    const admitted = before + cost <= quota.limit + EPSILON;
    if (admitted) this.held.set(key, before + cost);
    out.remaining = Math.max(0, Math.floor(quota.limit - before - (admitted ? cost : 0)));
    out.waitMs = 0;
    return admitted;
  }

  give(key: string, _quota: Quota, cost: number): void {
    const left = (this.held.get(key) ?? 0) - cost;
    if (left > EPSILON) this.held.set(key, left);
    else this.held.delete(key);
  }

  close(): void {
    this.held.clear();
  }
}
