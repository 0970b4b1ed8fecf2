import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a loaded machine. What has not happened by then counts as never happening. */
export const PATIENCE_MS = 180_000;

/** Polls until `probe` holds or patience ends, and says which. The checkers judge the outcome. */
export async function waitFor(probe: () => unknown): Promise<boolean> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  while (!(await probe())) {
    if (performance.now() > deadlineMs) return false;
    await sleep(100);
  }
  return true;
}
