import type { Clock } from '../clock';
import { TopKeys } from './top-keys';

export interface HotKey {
  /** The values of the rule's `by` attributes. */
  attributes: Record<string, string>;
  /** Admitted calls of the last 10 to 20 seconds. An estimate under heavy traffic. */
  calls: number;
}

export const MOST_HOT_KEYS = 100;
const SPAN_MS = 10_000;
/** Keys followed at once. */
const TRACKED = 2_048;

/** The keys admitted most, over the span that runs and the one before it. */
export class HotKeys {
  private current = new TopKeys(TRACKED);
  private previous = new TopKeys(TRACKED);
  private timer;

  constructor(private readonly clock: Clock) {
    this.timer = clock.after(SPAN_MS, () => this.turn());
  }

  add(key: string): void {
    this.current.add(key);
  }

  /** All that are followed, most first. */
  top(): [key: string, calls: number][] {
    const calls = new Map(this.previous.top(TRACKED));
    for (const [key, count] of this.current.top(TRACKED)) {
      calls.set(key, count + (calls.get(key) ?? 0));
    }
    return [...calls].sort((a, b) => b[1] - a[1]);
  }

  close(): void {
    this.timer.cancel();
  }

  private turn(): void {
    this.previous = this.current;
    this.current = new TopKeys(TRACKED);
    this.timer = this.clock.after(SPAN_MS, () => this.turn());
  }
}
