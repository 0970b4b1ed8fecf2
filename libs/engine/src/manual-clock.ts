import type { Clock, Timer } from './clock';

/** A clock that moves only when told to, for timelines, simulations and replays. */
export class ManualClock implements Clock {
  private nowMs = 0;
  /** Latest first, so that the next one due is popped. */
  private readonly timers: { atMs: number; callback?: () => void }[] = [];

  constructor(private wallOffsetMs = Date.UTC(2030, 0, 1)) {}

  now(): number {
    return this.nowMs;
  }

  wall(): number {
    return this.nowMs + this.wallOffsetMs;
  }

  after(delayMs: number, callback: () => void): Timer {
    const timer: (typeof this.timers)[number] = {
      atMs: this.nowMs + Math.max(0, delayMs),
      callback,
    };
    this.timers.splice(this.timers.findLastIndex(({ atMs }) => atMs > timer.atMs) + 1, 0, timer);
    return { cancel: () => (timer.callback = undefined) };
  }

  /** Moves time on, firing each timer at its moment. */
  advance(ms: number): void {
    const endMs = this.nowMs + ms;
    while (this.fireNext(endMs));
    this.nowMs = endMs;
  }

  /** Like `advance`, and lets pending promises settle before and after each timer. */
  async run(ms: number): Promise<void> {
    const endMs = this.nowMs + ms;
    do await new Promise(setImmediate);
    while (this.fireNext(endMs));
    this.nowMs = endMs;
  }

  stepWall(ms: number): void {
    this.wallOffsetMs += ms;
  }

  private fireNext(endMs: number): boolean {
    if (!((this.timers.at(-1)?.atMs ?? Infinity) <= endMs)) return false;
    const { atMs, callback } = this.timers.pop()!;
    this.nowMs = atMs;
    callback?.();
    return true;
  }
}
