import type { Health, Thresholds } from './health';
import { CRITICAL, LOW, type Priority } from './priority';

/** The cause may lie outside the traffic, so some of it always passes. */
const MOST = 0.95;
/** Event-loop delay has no natural top. This many times the threshold stands for one. */
const DELAY_SCALE = 5;
const GAIN = 0.1;
/** What is kept of the count of arrivals at each tick. */
const MIX_MEMORY = 0.9;

/** From 0 at the threshold to 1 at the top, and down to −1 below the threshold. */
function excess(value: number, threshold: number, top: number): number {
  if (threshold >= top) return -1;
  return Math.max(-1, Math.min(1, (value - threshold) / (top - threshold)));
}

/**
 * The share of calls to shed: how far the worst signal is on its way from its threshold to its top.
 * The share follows with a lag, since shedding lowers the signal and would otherwise undo itself.
 * It is taken from the lowest priority first, at even intervals rather than by chance.
 */
export class ShedShare {
  share = 0;
  /** All by priority. */
  private readonly arrivals = [0, 0, 0];
  private readonly parts = [0, 0, 0];
  private readonly owed = [0, 0, 0];

  sheds(priority: Priority): boolean {
    this.arrivals[priority]!++;
    const owed = this.owed[priority]! + this.parts[priority]!;
    this.owed[priority] = owed % 1;
    return owed >= 1;
  }

  follow(health: Health, { delayMs, cpu, memory }: Thresholds): void {
    const byCpu = excess(health.cpu, cpu, 1);
    const byDelay = excess(health.delayMs, delayMs, delayMs * DELAY_SCALE);
    const target = Math.max(byCpu, byDelay, excess(health.memory, memory, 1));
    // The nearer a threshold is to its top, and the more is shed, the more a step moves the signal.
    const room = target === byCpu && cpu < 1 ? Math.min(1, (1 - cpu) * 4) : 1;
    const step = GAIN * room * Math.max(0.25, 1 - this.share) * (target - this.share);
    this.share = Math.max(0, Math.min(MOST, this.share + step));
    this.divide();
  }

  private divide(): void {
    const { arrivals, parts } = this;
    let left = this.share * (arrivals[0]! + arrivals[1]! + arrivals[2]!);
    for (let priority: number = LOW; priority >= CRITICAL; priority--) {
      const count = arrivals[priority]!;
      // While only higher priorities arrive they take the share, but a first critical call passes.
      const unseen = priority !== CRITICAL && left > 0 ? 1 : 0;
      parts[priority] = count > 0 ? Math.min(1, left / count) : unseen;
      left = Math.max(0, left - count);
      arrivals[priority] = count * MIX_MEMORY;
    }
  }
}
