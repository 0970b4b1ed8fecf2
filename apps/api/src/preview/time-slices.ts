import { setImmediate } from 'node:timers/promises';
import type { Pace } from '@spillway/engine';

const SLICE_MS = 2;
const STEPS_PER_LOOK = 32;

/** Cuts work into slices between which the replica answers leases. An abort ends it at the next. */
export class TimeSlices implements Pace {
  private steps = 0;
  private endsAtMs = performance.now() + SLICE_MS;

  constructor(private readonly signal: AbortSignal) {}

  due(): boolean {
    return ++this.steps % STEPS_PER_LOOK === 0 && performance.now() >= this.endsAtMs;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.signal.throwIfAborted();
    this.endsAtMs = performance.now() + SLICE_MS;
  }
}
