import { durationMs, shareRatio, type VitalThresholds } from '@spillway/contracts';
import type { Clock, Timer } from '../clock';

/** What the engine cannot see for itself of the process that hosts it. */
export interface ProcessSensor {
  /** Shares from 0 to 1, since the reading before. `busy` is the event loop's. */
  read(): { cpu: number; memory: number; busy: number };
  /** Calls back once the event loop has handled all the I/O that is ready now. */
  afterTurn(callback: () => void): void;
}

/** A rule's thresholds in numbers. One that it leaves out is Infinity. */
export interface Thresholds {
  readonly delayMs: number;
  readonly cpu: number;
  readonly memory: number;
}

export function thresholdsOf({ eventLoopDelay, cpu, memory }: VitalThresholds): Thresholds {
  return {
    delayMs: eventLoopDelay ? durationMs(eventLoopDelay) : Infinity,
    cpu: cpu ? shareRatio(cpu) : Infinity,
    memory: memory ? shareRatio(memory) : Infinity,
  };
}

export interface Watcher {
  /** There is a new reading. It stands for several `ticks` when the event loop kept it waiting. */
  tick?(nowMs: number, ticks: number): void;
}

const PULSE_MS = 10;
const TICK_MS = 100;
const MOST_TICKS = 20;
/** The weight of a new reading. One pause of the garbage collector is no overload. */
const SMOOTHING = 0.25;

/** The health of the process. It is sampled only while a rule watches it. */
export class Health {
  delayMs = 0;
  cpu = 0;
  memory = 0;
  /** Of the last tick alone. */
  busy = 0;
  private readonly watchers = new Set<Watcher>();
  private timer: Timer | undefined = undefined;
  private tickedAtMs = 0;
  private pulses = 0;

  constructor(
    private readonly clock: Clock,
    public sensor: ProcessSensor | undefined,
  ) {}

  watch(watcher: Watcher, wanted: boolean): void {
    if (wanted && this.sensor) this.watchers.add(watcher);
    else this.watchers.delete(watcher);
    if (this.watchers.size === 0) return this.stop();
    if (this.timer) return;
    this.sensor!.read();
    this.tickedAtMs = this.clock.now();
    this.timer = this.clock.after(PULSE_MS, this.pulse);
  }

  /** The signal that is furthest above its threshold, as a multiple of that. */
  pressure({ delayMs, cpu, memory }: Thresholds): number {
    return Math.max(this.delayMs / delayMs, this.cpu / cpu, this.memory / memory);
  }

  /** A signal that is above its threshold, in words. */
  complaint({ delayMs, cpu, memory }: Thresholds): string | undefined {
    if (this.delayMs > delayMs) return `event-loop delay was ${Math.ceil(this.delayMs)} ms`;
    if (this.cpu > cpu) return `CPU was at ${Math.ceil(this.cpu * 100)}%`;
    return this.memory > memory ? `memory was at ${Math.ceil(this.memory * 100)}%` : undefined;
  }

  close(): void {
    this.sensor = undefined;
    this.watchers.clear();
    this.stop();
  }

  private stop(): void {
    this.timer?.cancel();
    this.timer = undefined;
    this.delayMs = this.cpu = this.memory = this.busy = this.pulses = 0;
  }

  private readonly pulse = (): void => {
    const nowMs = this.clock.now();
    this.timer = this.clock.after(PULSE_MS, this.pulse);
    this.pulses++;
    if (nowMs - this.tickedAtMs >= TICK_MS) this.tick(nowMs);
  };

  private tick(nowMs: number): void {
    const { cpu, memory, busy } = this.sensor!.read();
    const lateMs = Math.max(0, (nowMs - this.tickedAtMs) / this.pulses - PULSE_MS);
    // A stall counts in full only when it repeats, and is forgotten as fast as any other reading.
    this.delayMs += SMOOTHING * (Math.min(lateMs, 2 * this.delayMs + TICK_MS) - this.delayMs);
    const ticks = Math.min(MOST_TICKS, Math.floor((nowMs - this.tickedAtMs) / TICK_MS));
    this.cpu += (1 - (1 - SMOOTHING) ** ticks) * (cpu - this.cpu);
    this.memory = memory;
    this.busy = busy;
    this.tickedAtMs = nowMs;
    this.pulses = 0;
    for (const watcher of this.watchers) watcher.tick?.(nowMs, ticks);
  }
}
