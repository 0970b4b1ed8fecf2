import { slaTerms, type Policy, type SlaTerms, type TrafficReport } from '@spillway/contracts';
import { CallerSample } from './http/caller-sample';

/** Registered, so that an entry from either build of the package finds an instance's taps. */
const TAPS = Symbol.for('spillway.taps');

interface Drained {
  onDrained: ((report: TrafficReport) => void) | undefined;
  readonly sla: Policy['sla'];
  drainCounts(): TrafficReport;
}

/** Lets the package's other entries add to an instance's reports, and read them. */
export class Taps {
  readonly callers = new CallerSample();
  readonly #listeners = new Set<(report: TrafficReport) => void>();

  /** `reported` says that reports to a server drain the engine each second. */
  private constructor(
    private readonly engine: Drained,
    readonly reported: boolean,
  ) {
    if (!reported) return;
    this.callers.renew();
    engine.onDrained = (report) => {
      const callers = this.callers.renew();
      if (callers.length > 0) report.callers = callers;
      this.#tell(report);
    };
  }

  static install(spillway: object, engine: Drained, reported: boolean): void {
    Object.defineProperty(spillway, TAPS, { value: new Taps(engine, reported) });
  }

  static of(spillway: object): Taps | undefined {
    return (spillway as { [TAPS]?: Taps } | undefined)?.[TAPS];
  }

  /** Hears of every count once. Gives a function that removes the listener. */
  listen(listener: (report: TrafficReport) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  slaTerms(): SlaTerms | undefined {
    const { sla } = this.engine;
    return sla && slaTerms(sla);
  }

  /** Brings listeners up to date. Where there are reports, it must take nothing away from them. */
  poll(): void {
    if (!this.reported) this.#tell(this.engine.drainCounts());
  }

  #tell(report: TrafficReport): void {
    for (const listener of this.#listeners) listener(report);
  }
}
