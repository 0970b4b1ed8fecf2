import { monitorEventLoopDelay, performance } from 'node:perf_hooks';
import type { Report } from '@spillway/contracts';

type Vitals = Pick<Report, 'cpu' | 'eventLoopDelayMs'>;

/** The monitor records whole intervals, so this much of each sample is no delay. */
const RESOLUTION_MS = 20;
/** Every reporter of a process that asks within this time gets the same reading. */
const SHARED_FOR_MS = 500;

/** CPU use and event-loop delay. They belong to the process, so it has one monitor. */
export class VitalsMonitor {
  static #shared: VitalsMonitor | undefined;

  /** Call `release` when done with it. */
  static acquire(): VitalsMonitor {
    const monitor = (VitalsMonitor.#shared ??= new VitalsMonitor());
    monitor.#users++;
    return monitor;
  }

  readonly #delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  #users = 0;
  #usage = process.cpuUsage();
  #readAtMs = performance.now();
  #reading: Vitals | undefined;

  private constructor() {
    this.#delays.enable();
  }

  /** Since the reading before. The delay is the 99th percentile. */
  read(): Vitals {
    const nowMs = performance.now();
    const spanMs = nowMs - this.#readAtMs;
    if (this.#reading && spanMs < SHARED_FOR_MS) return this.#reading;
    const usage = process.cpuUsage();
    const usedMs = (usage.user + usage.system - this.#usage.user - this.#usage.system) / 1e3;
    this.#reading = {
      cpu: usedMs / Math.max(spanMs, RESOLUTION_MS),
      eventLoopDelayMs: Math.max(0, this.#delays.percentile(99) / 1e6 - RESOLUTION_MS),
    };
    this.#delays.reset();
    this.#usage = usage;
    this.#readAtMs = nowMs;
    return this.#reading;
  }

  release(): void {
    if (--this.#users > 0) return;
    this.#delays.disable();
    VitalsMonitor.#shared = undefined;
  }
}
