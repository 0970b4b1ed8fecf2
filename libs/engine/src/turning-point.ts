import type { Clock, Timer } from './clock';

/** Timers ignore the wall clock's steps and a machine's sleep, so a long wait is taken in parts. */
const LOOK_EVERY_MS = 60_000;

/** Calls back once the server's clock has left the span for which the layers were resolved. */
export class TurningPoint {
  private fromMs = -Infinity;
  private untilMs = Infinity;
  private timer: Timer | undefined = undefined;

  constructor(
    private readonly host: { readonly clock: Clock; serverNowMs(): number },
    private readonly onPassed: () => void,
  ) {}

  await(fromMs: number, untilMs: number): void {
    this.fromMs = fromMs;
    this.untilMs = untilMs;
    this.arm();
  }

  /** Also for when the clock has been set, forward or back. */
  look(): void {
    const nowMs = this.host.serverNowMs();
    if (nowMs < this.fromMs || nowMs >= this.untilMs) this.onPassed();
    else this.arm();
  }

  cancel(): void {
    this.await(-Infinity, Infinity);
  }

  private arm(): void {
    this.timer?.cancel();
    if (this.untilMs === Infinity) return;
    const waitMs = Math.min(LOOK_EVERY_MS, this.untilMs - this.host.serverNowMs());
    this.timer = this.host.clock.after(waitMs, () => this.look());
  }
}
