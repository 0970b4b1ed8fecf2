import type { OutageLog } from './outage-log';

/** Repeats work with a pause between runs. Runs never overlap, and a failure only skips one. */
export class Periodic {
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private again = false;
  private stopped = false;

  constructor(
    private readonly intervalMs: number,
    private readonly log: OutageLog,
    private readonly work: () => Promise<void>,
  ) {}

  /** Runs now, or right after the run in progress, and goes on from there. Never rejects. */
  run(): Promise<void> {
    this.again = true;
    return (this.running ??= this.loop());
  }

  /** Resolves when the run in progress has ended. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private async loop(): Promise<void> {
    clearTimeout(this.timer);
    // The caller must have stored this promise before the work can ask for another run.
    await Promise.resolve();
    while (this.again && !this.stopped) {
      this.again = false;
      try {
        await this.work();
        this.log.succeeded();
      } catch (error) {
        if (!this.stopped) this.log.failed(error);
      }
    }
    this.running = undefined;
    if (!this.stopped) this.timer = setTimeout(() => void this.run(), this.intervalMs).unref();
  }
}
