import { setTimeout as sleep } from 'node:timers/promises';

/** Stands for a query: about `typicalMs`, with the long tail that real latencies have. */
export function work(typicalMs: number): Promise<void> {
  return sleep(typicalMs * (0.6 - 0.6 * Math.log(1 - Math.random())));
}
