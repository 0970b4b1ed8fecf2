import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { keepEditing, keepKnocking } from './clients';
import { Dice } from './dice';
import { FAULTS, TRIALS } from './faults';
import type { History } from './history';
import { Journal } from './journal';
import { lull, readFigures, readKeys, readRecords, readScreens } from './observe';
import { waitFor } from './patience';
import { plant } from './plants';
import { Stage } from './stage';

export interface RunOptions {
  seed: number;
  /** No round starts after this. The opening rounds are played however long they take. */
  forMs: number;
  /** Where the history is written. */
  path: string;
  plants?: readonly string[];
  log?: (line: string) => void;
}

/** What every run needs for its evidence. Each inner list strikes together. */
const OPENING = [
  [['stale-replica'], ['nonsense', 'stall-instance']],
  [['deafness'], ['blackout', 'kill-replica', 'kill-redis']],
];

function* rounds(dice: Dice): Generator<string[][], never> {
  yield* OPENING;
  const faults = dice.deal(Object.keys(FAULTS));
  const trials = dice.deal(Object.keys(TRIALS));
  for (;;) {
    const together = Array.from({ length: dice.between(1, 3) }, () => faults.next().value);
    yield dice.between(0, 5) === 0 ? [[trials.next().value]] : [[...new Set(together)]];
  }
}

async function play(stage: Stage, { seed, forMs, plants = [], log }: RunOptions): Promise<void> {
  const dice = new Dice(seed, 0);
  const startMs = Date.now();
  // The cache has been written once an instance has been ticking for a while.
  await waitFor(() => stage.instances.every((instance) => instance.ticks(5).length === 5));
  let round = 0;
  for (const steps of rounds(dice)) {
    const opening = ++round <= OPENING.length;
    if (!opening && Date.now() - startMs >= forMs) return;
    log?.(`${Math.round((Date.now() - startMs) / 1_000)} s: ${steps.flat().join(', ')}`);
    stage.enter(`rough-${round}`);
    for (const kinds of steps) {
      const striking = kinds.map(async (kind) => {
        // Some outlast the 7 s after which a silent connection is dropped.
        const forMs = dice.between(1_000, opening ? 1_500 : 10_000);
        const scene = { stage, plants, forMs, dice: new Dice(dice.between(1, 1e6), 0) };
        await sleep(dice.between(0, opening ? 200 : 1_500));
        const fromMs = Date.now();
        const target = await (FAULTS[kind] ?? TRIALS[kind]!)(scene);
        stage.journal.write('fault', { round, kind, target, fromMs, toMs: Date.now() });
      });
      // All of them end before a failure is passed on, so that none starts a process afterwards.
      await Promise.allSettled(striking);
      await Promise.all(striking);
    }
    await lull(stage);
    await readFigures(stage, round);
    await readKeys(stage);
  }
}

/** Runs the product under load, edits and faults, and gives the history. It judges nothing. */
export async function faultRun(options: RunOptions): Promise<History> {
  const { seed, forMs, path, plants = [] } = options;
  writeFileSync(path, '');
  const journal = new Journal(path);
  journal.write('run', { seed, atMs: Date.now(), plants: [...plants] });
  const long = forMs >= 60_000;
  const stage = new Stage(journal, {
    replicas: long ? 3 : 2,
    instances: long ? 4 : 3,
    sampleMs: long ? 5_000 : 1_500,
    sampledEnv: plants.includes('leak') ? { FAULTS_LEAK: '1' } : {},
  });
  const abandon = (error: unknown): void => journal.write('abandoned', { why: String(error) });
  const stop = new AbortController();
  try {
    await stage.open();
    const clients = [
      ...[1, 2].map((n) => keepEditing(stage, `editor${n}`, new Dice(seed, n), stop.signal)),
      keepKnocking(stage, new Dice(seed, 3), stop.signal),
      plant(stage, plants, stop.signal),
    ].map((client) => client.catch(abandon));
    await play(stage, options).catch(abandon);
    stop.abort();
    await Promise.all(clients);
    await lull(stage);
    await readScreens(stage);
    await readRecords(stage);
    await Promise.all(stage.instances.map((instance) => instance.release()));
  } catch (error) {
    abandon(error);
  } finally {
    await stage.close();
  }
  return journal.read();
}
