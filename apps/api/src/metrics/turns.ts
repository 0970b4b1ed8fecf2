import { setImmediate } from 'node:timers/promises';

const TURN_MS = 10;

/**
 * For long reads: call the result between steps. Leases share the event loop and their deadline is
 * short, but on a busy replica each turn that is given up takes long to come back.
 */
export function inTurns(): () => Promise<void> {
  let endsAtMs = performance.now() + TURN_MS;
  return async () => {
    if (performance.now() < endsAtMs) return;
    await setImmediate();
    endsAtMs = performance.now() + TURN_MS;
  };
}
