import { DRILL_WATCH_MS, type DrillTally } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { ActiveDrill } from '../resolved';
import { Injector } from './injector';

interface DrillHost {
  readonly clock: Clock;
  /** Set only while there is something to inject, so that a call otherwise pays for one test. */
  injector: Injector | undefined;
  serverNowMs(): number;
}

/**
 * Decides whether the drill in force is injected. It is not until `watched` is called, so an engine
 * that has not opted in, has no server or runs from a cache never injects.
 */
export class Drills {
  private drill: ActiveDrill | undefined = undefined;
  private watchedUntilMs: number | undefined = undefined;
  /** The latest, kept after its end until its last calls are reported. */
  private latest: Injector | undefined = undefined;

  constructor(private readonly host: DrillHost) {}

  apply(drill: ActiveDrill | undefined): void {
    this.drill = drill;
    this.follow();
  }

  /** The server is being heard, and vouches for the drill's condition until `untilMs`. */
  watched(untilMs = 0): void {
    this.watchedUntilMs = untilMs;
    this.follow();
  }

  /** Nobody could stop the drill now. */
  unwatched(): void {
    this.watchedUntilMs = undefined;
    this.follow();
  }

  drain(): DrillTally | undefined {
    const tally = this.latest?.drain();
    this.latest = this.host.injector;
    return tally;
  }

  /** A drill starts with its condition just checked, which vouches for it until the next heartbeat. */
  private mayInject(): boolean {
    const { drill, watchedUntilMs } = this;
    if (!drill || watchedUntilMs === undefined) return false;
    const vouchedUntilMs = Math.max(watchedUntilMs, drill.sinceMs + DRILL_WATCH_MS);
    return this.host.serverNowMs() < Math.min(vouchedUntilMs, drill.expiresAtMs);
  }

  private follow(): void {
    const { host } = this;
    const drill = this.mayInject() ? this.drill : undefined;
    if (drill?.id === host.injector?.drill.id) return;
    host.injector?.release();
    if (drill && drill.id !== this.latest?.drill.id) {
      const stands = (): boolean => this.drill?.id === drill.id && this.mayInject();
      this.latest = new Injector(drill, host.clock, stands);
    }
    host.injector = drill && this.latest;
  }
}
