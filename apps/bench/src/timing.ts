import { isolate } from './isolate';
import { median } from './row';

const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
const PROCESSES = 3;

/** The median time of one call, in nanoseconds. `loop` makes `calls` calls. */
export async function nanosecondsEach(
  calls: number,
  loop: (calls: number) => unknown,
): Promise<number> {
  const rounds: number[] = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    const startMs = performance.now();
    await loop(calls);
    rounds.push(((performance.now() - startMs) * 1e6) / calls);
    // Timers get their turn, as they do in a server.
    await new Promise(setImmediate);
  }
  return median(rounds.slice(WARM_UP_ROUNDS));
}

/** Runs each subject of a case in several processes, taking turns, and gives the median of each. */
export async function medians<S extends string>(
  entry: string,
  subjects: readonly S[],
  ...args: string[]
): Promise<Record<S, number>> {
  const figures = new Map(subjects.map((subject): [S, number[]] => [subject, []]));
  for (let turn = 0; turn < PROCESSES; turn++) {
    for (const [subject, list] of figures) list.push(await isolate(entry, [subject, ...args]));
  }
  const entries = [...figures].map(([subject, list]) => [subject, median(list)]);
  return Object.fromEntries(entries) as Record<S, number>;
}
