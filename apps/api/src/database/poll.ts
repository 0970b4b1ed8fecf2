import { Logger } from '@nestjs/common';

/**
 * Runs `work` on this replica, pausing `intervalMs` between runs, until the function that it gives
 * is called. A spell of failures is logged once.
 */
export function poll(
  name: string,
  intervalMs: number,
  work: () => Promise<void>,
): () => Promise<void> {
  let running = Promise.resolve();
  let failing = false;
  let stopped = false;
  const run = async (): Promise<void> => {
    try {
      await work();
      failing = false;
    } catch (error) {
      if (!failing) new Logger(name).warn(`Failed, and will try again: ${String(error).trim()}`);
      failing = true;
    }
    if (!stopped) timer.refresh();
  };
  const timer = setTimeout(() => (running = run()), intervalMs).unref();
  return () => {
    stopped = true;
    clearTimeout(timer);
    return running;
  };
}
