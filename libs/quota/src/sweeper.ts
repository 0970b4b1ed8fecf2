import type { Clock, Timer } from '@spillway/engine';

/** Repeats `sweep` for as long as it says that something is left. It holds no process open. */
export class Sweeper {
  private timer: Timer | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly intervalMs: number,
    private readonly sweep: (nowMs: number) => boolean,
  ) {}

  start(): void {
    this.timer ??= this.clock.after(this.intervalMs, () => {
      this.timer = undefined;
      if (this.sweep(this.clock.now())) this.start();
    });
  }

  stop(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }
}
