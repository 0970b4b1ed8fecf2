import type { Outcome } from '../decision';
import { EPSILON } from '../rate/meter';
import { OutcomeWindow } from './outcome-window';
import type { BreakerSettings } from './settings';

const PROBE_NOTE = '; the last probe ';

/** Each change of state makes a new object, and a call keeps the one it began under. */
export type BreakerState =
  | { readonly name: 'closed' }
  | { readonly name: 'open'; readonly cause: string; readonly sinceMs: number }
  | {
      readonly name: 'half-open';
      readonly cause: string;
      /** When each running probe began. */
      running: number[];
      passed: number;
    };

/**
 * Closed, it opens when the calls of its window fail or are slow past one of its thresholds. After
 * `openFor` it lets `probes` calls through: one bad one reopens it, and all good ones close it.
 */
export class Breaker {
  state: BreakerState = { name: 'closed' };
  /** Both since the last report. */
  opened = 0;
  idleReports = 0;
  private readonly window: OutcomeWindow;

  constructor(
    readonly resource: string,
    public settings: BreakerSettings,
    origin?: Breaker,
  ) {
    this.window = new OutcomeWindow(settings.windowMs);
    const state = origin?.state;
    if (state?.name === 'open') this.state = { ...state };
    if (state?.name === 'half-open') this.state = { ...state, running: [], passed: 0 };
  }

  /** The state under which the call may run, to hand to `record`; undefined when it may not. */
  admit(nowMs: number): BreakerState | undefined {
    this.idleReports = 0;
    if (this.state.name === 'closed') return this.state;
    const state = this.current(nowMs);
    if (state.name !== 'half-open') return state.name === 'closed' ? state : undefined;
    const { probes, openForMs, timeoutMs } = this.settings;
    // A probe that never ends gives up its place, though its result counts if it comes.
    const patienceMs = timeoutMs === Infinity ? openForMs : Math.max(openForMs, timeoutMs);
    while (state.running[0]! + patienceMs <= nowMs) state.running.shift();
    if (state.running.length + state.passed >= probes) return undefined;
    state.running.push(nowMs);
    return state;
  }

  record(
    state: BreakerState,
    admittedAtMs: number,
    outcome: Outcome,
    durationMs: number,
    nowMs: number,
  ): void {
    if (state !== this.state) return;
    const failed = outcome === 'failure';
    const slow = durationMs > this.settings.slowerThanMs && outcome !== 'ignored';
    const lags = durationMs > this.settings.meanLatencyMs && outcome !== 'ignored';
    const counts = failed || slow || lags || outcome === 'success';
    if (state.name === 'half-open') {
      const place = state.running.indexOf(admittedAtMs);
      if (place >= 0) state.running.splice(place, 1);
      const [firstCause] = state.cause.split(PROBE_NOTE);
      if (failed || slow || lags)
        this.open(firstCause + PROBE_NOTE + (failed ? 'failed' : 'was slow'), nowMs);
      else if (counts) state.passed++;
      this.current(nowMs);
    } else if (counts) {
      this.window.add(failed, slow, nowMs);
      if (this.window.failures + this.window.slow > 0) this.judge(nowMs);
      if (this.settings.meanLatencyMs < Infinity) this.judgeMean(durationMs, nowMs);
    }
  }

  current(nowMs: number): BreakerState {
    if (this.state.name === 'open' && this.nextProbeInMs(nowMs) === 0) {
      this.state = { name: 'half-open', cause: this.state.cause, running: [], passed: 0 };
    }
    // Here rather than when a probe passes, because an edit can also lower `probes`.
    if (this.state.name === 'half-open' && this.state.passed >= this.settings.probes) {
      this.state = { name: 'closed' };
    }
    return this.state;
  }

  nextProbeInMs(nowMs: number): number {
    if (this.state.name !== 'open') return 0;
    return Math.max(0, this.state.sinceMs + this.settings.openForMs - nowMs);
  }

  private judge(nowMs: number): void {
    const { calls, failures, slow } = this.window;
    const { minimumCalls, failureRatio, slowRatio, slowerThanMs } = this.settings;
    if (failures >= this.settings.failureCount && calls >= this.settings.minimumForCount) {
      return this.open(`${failures} of ${calls} calls failed`, nowMs);
    }
    if (calls < minimumCalls) return;
    if (failures + EPSILON >= failureRatio * calls) {
      this.open(`${failures} of ${calls} calls failed`, nowMs);
    } else if (slow + EPSILON >= slowRatio * calls) {
      this.open(`${slow} of ${calls} calls took over ${slowerThanMs} ms`, nowMs);
    }
  }

  private judgeMean(durationMs: number, nowMs: number): void {
    if (this.state.name !== 'closed') return;
    this.window.time(durationMs);
    const { calls, totalMs } = this.window;
    if (
      calls < this.settings.minimumCalls ||
      totalMs <= this.settings.meanLatencyMs * calls + EPSILON
    )
      return;
    this.open(`${calls} calls took ${Math.round(totalMs / calls)} ms on average`, nowMs);
  }

  open(cause: string, nowMs: number): void {
    this.state = { name: 'open', cause, sinceMs: nowMs };
    this.opened++;
    this.window.clear();
  }
}
