import type { Clock } from '../clock';

export interface Timed {
  readonly startedAtMs: number;
  earlier: Timed | undefined;
  later: Timed | undefined;
  timeOut(deadlines: Deadlines, nowMs: number): void;
}

/** The timer holds the process open, so it looks this often whether any call still needs it. */
const LONGEST_SLEEP_MS = 50;

/** Calls under one timeout. They expire in the order they began, so a list and one timer serve all. */
export class Deadlines {
  private first: Timed | undefined = undefined;
  private last: Timed | undefined = undefined;
  private armed = false;

  constructor(
    readonly rule: string,
    readonly timeoutMs: number,
    private readonly clock: Clock,
  ) {}

  add(call: Timed): void {
    call.earlier = this.last;
    if (this.last) this.last.later = call;
    else this.first = call;
    this.last = call;
    if (!this.armed) this.arm(this.timeoutMs);
  }

  remove(call: Timed): void {
    if (call.earlier) call.earlier.later = call.later;
    else this.first = call.later;
    if (call.later) call.later.earlier = call.earlier;
    else this.last = call.earlier;
    call.earlier = call.later = undefined;
  }

  private arm(delayMs: number): void {
    this.armed = true;
    this.clock.after(Math.min(delayMs, LONGEST_SLEEP_MS), () => this.expire(), true);
  }

  private expire(): void {
    const nowMs = this.clock.now();
    for (let call = this.first; call; call = this.first) {
      const leftMs = call.startedAtMs + this.timeoutMs - nowMs;
      if (leftMs > 0) return this.arm(leftMs);
      this.remove(call);
      call.timeOut(this, nowMs);
    }
    this.armed = false;
  }
}
