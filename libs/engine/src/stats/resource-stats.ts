import {
  bucketOf,
  HISTOGRAM_BUCKETS,
  packHistogram,
  type Direction,
  type ResourceReport,
} from '@spillway/contracts';
import { refusalStatus, type RefusalReason } from '../decision';

/** The traffic of one resource in one direction, since the last report. */
export class ResourceStats {
  admitted = 0;
  errors = 0;
  inFlight = 0;
  private refused = 0;
  private unavailable = 0;
  private latency: Uint32Array | undefined = undefined;
  private timed = false;
  private readonly refusedBy = new Map<string, number>();
  /** Refusals come in runs by one rule, and a run costs no look-up. */
  private runRule = '';
  private runLength = 0;

  refuse(rule: string, reason: RefusalReason): void {
    this.refused++;
    if (refusalStatus(reason) === 503) this.unavailable++;
    if (rule !== this.runRule) {
      this.endRun();
      this.runRule = rule;
    }
    this.runLength++;
  }

  time(durationMs: number): void {
    (this.latency ??= new Uint32Array(HISTOGRAM_BUCKETS))[bucketOf(durationMs)]!++;
    this.timed = true;
  }

  drain(resource: string, direction: Direction): ResourceReport | undefined {
    const { refused, unavailable, errors, inFlight, timed } = this;
    // An admission that was taken back after its report is owed by the next one.
    const admitted = Math.max(0, this.admitted);
    if (admitted + refused + errors + inFlight === 0 && !timed) {
      // An idle resource keeps its name for long, and need not keep 5 KB of zeros with it.
      this.latency = undefined;
      return undefined;
    }
    this.endRun();
    const refusedBy = [...this.refusedBy];
    const latency = timed ? packHistogram(this.latency!) : [];
    this.admitted -= admitted;
    this.refused = this.unavailable = this.errors = 0;
    this.timed = false;
    this.refusedBy.clear();
    this.latency?.fill(0);
    return {
      resource,
      direction,
      admitted,
      refused,
      unavailable,
      refusedBy,
      errors,
      inFlight,
      latency,
    };
  }

  private endRun(): void {
    if (this.runLength === 0) return;
    this.refusedBy.set(this.runRule, (this.refusedBy.get(this.runRule) ?? 0) + this.runLength);
    this.runLength = 0;
  }
}
