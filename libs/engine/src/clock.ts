import { hrtime } from 'node:process';

export interface Timer {
  cancel(): void;
}

/** The engine's only source of time, so that a test can replace it. */
export interface Clock {
  /** Milliseconds from any origin. It never steps. */
  now(): number;
  /** Milliseconds since the epoch. It may step either way. */
  wall(): number;
  /** With `keepAlive`, the timer holds the process open: use it when a caller waits for it. */
  after(delayMs: number, callback: () => void, keepAlive?: boolean): Timer;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const START_S = hrtime()[0];

export const systemClock: Clock = {
  // The same clock as `performance.now()`, without the argument check that costs a fifth of it.
  now() {
    const time = hrtime();
    return (time[0] - START_S) * 1e3 + time[1] * 1e-6;
  },
  wall: () => Date.now(),
  after(delayMs, callback, keepAlive = false) {
    let handle: NodeJS.Timeout;
    const arm = (leftMs: number): void => {
      handle =
        leftMs > LONGEST_TIMER_MS
          ? setTimeout(arm, LONGEST_TIMER_MS, leftMs - LONGEST_TIMER_MS)
          : setTimeout(callback, Math.ceil(leftMs));
      if (!keepAlive) handle.unref();
    };
    arm(delayMs);
    return { cancel: () => clearTimeout(handle) };
  },
};
