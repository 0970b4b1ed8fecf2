import { durationMs, shareRatio, type Adapt } from '@spillway/contracts';
import type { Outcome } from '../decision';
import { thresholdsOf, type Health } from './health';

const COLD = 1 / 3;
const WARM_STEP_MS = 250;

/** Rises while calls come at half of the cold rate or more, and falls as fast while they do not. */
export class Warmth {
  private sinceMs: number | undefined = undefined;
  private units = 0;

  /** From 0, which is cold, to 1. */
  constructor(private warmth: number) {}

  get factor(): number {
    return this.warmth === 1 ? 1 : COLD + (1 - COLD) * this.warmth;
  }

  advance(units: number, nowMs: number, warmUpMs: number, fullRatePerMs: number): void {
    const spanMs = nowMs - (this.sinceMs ??= nowMs);
    if (spanMs >= WARM_STEP_MS) {
      // A call stands for as much use as it takes to earn it at that rate, and the rest was idle.
      const usedMs = Math.min(spanMs, this.units / ((fullRatePerMs * COLD) / 2));
      const gainedMs = usedMs === spanMs ? spanMs : usedMs - spanMs;
      this.warmth = Math.max(0, Math.min(1, this.warmth + gainedMs / warmUpMs));
      this.sinceMs = nowMs;
      this.units = 0;
    }
    this.units += units;
  }
}

const STEP_MS = 1_000;
/** Fewer ended calls than this are kept for the next step, up to a point. */
const LEAST_CALLS = 5;
const LONGEST_STEP_MS = 10_000;

/**
 * Each second: down by a tenth to a half while a signal is above its threshold, the more the further
 * above; up by a tenth while all are below.
 */
export class HealthFactor {
  factor = 1;
  private sinceMs: number | undefined = undefined;
  private calls = 0;
  private failures = 0;
  private sumMs = 0;

  constructor(private readonly health: Health) {}

  observe(outcome: Outcome, durationMs: number): void {
    if (outcome === 'ignored') return;
    this.calls++;
    this.sumMs += durationMs;
    if (outcome === 'failure') this.failures++;
  }

  advance(nowMs: number, adapt: Adapt, least: number): void {
    const spanMs = nowMs - (this.sinceMs ??= nowMs);
    if (spanMs < STEP_MS) return;
    const ofCalls = this.pressureOfCalls(adapt);
    if (ofCalls > 1 && this.calls < LEAST_CALLS && spanMs < LONGEST_STEP_MS) return;
    const enough = this.calls >= LEAST_CALLS;
    const pressure = Math.max(enough ? ofCalls : 0, this.health.pressure(thresholdsOf(adapt)));
    if (pressure > 1) this.factor *= Math.max(0.5, Math.min(0.9, 1 / pressure));
    else if (ofCalls <= 1) this.factor *= 1.1 ** (spanMs / STEP_MS);
    this.factor = Math.min(1, Math.max(least, this.factor));
    this.sinceMs = nowMs;
    this.calls = this.failures = this.sumMs = 0;
  }

  private pressureOfCalls({ meanLatency, failureRate }: Adapt): number {
    const { calls, failures, sumMs } = this;
    if (calls === 0) return 0;
    return Math.max(
      meanLatency ? sumMs / calls / durationMs(meanLatency) : 0,
      failureRate ? failures / calls / shareRatio(failureRate) : 0,
    );
  }
}
