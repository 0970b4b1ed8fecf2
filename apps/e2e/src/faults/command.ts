import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { durationMs, durationSchema } from '@spillway/contracts';
import { workspaceRoot } from '@spillway/testbed';
import { Command, InvalidArgumentError, Option } from 'commander';
import { judge } from './checkers';
import { Journal } from './journal';
import { PLANTS } from './plants';
import { faultRun } from './run';
import { summarize } from './summary';

/** Each instance keeps one call queued throughout, and a queue holds a call for an hour at most. */
const LONGEST_MS = 50 * 60_000;

function readSeed(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError('Give a number from 0 to 999999.');
  return Number(text);
}

function readDuration(text: string): number {
  if (durationSchema(1_000, LONGEST_MS).safeParse(text).success) return durationMs(text);
  throw new InvalidArgumentError('Give a duration from 1s to 50m.');
}

/** Gives the exit code: 0 only if every promise was kept. */
export async function main(args: string[]): Promise<number> {
  const options = new Command('npm run faults --')
    .description('Runs Spillway under load, edits and faults on loopback, and checks its promises.')
    .option('--seed <number>', 'chooses the faults and the edits', readSeed, 1)
    .addOption(
      new Option('--for <duration>', 'how long to go on')
        .argParser(readDuration)
        .default(180_000, '3m'),
    )
    .addOption(
      new Option('--plant <names...>', 'adds faults that must be caught').choices(
        Object.keys(PLANTS),
      ),
    )
    .option('--judge <file>', 'judges the history of an earlier run, and runs nothing')
    .parse(args, { from: 'user' })
    .opts<{ seed: number; for: number; plant?: string[]; judge?: string }>();

  const folder = join(workspaceRoot(), '.spillway-faults');
  mkdirSync(folder, { recursive: true });
  const { seed, for: forMs, plant: plants, judge: earlier } = options;
  const path = earlier ?? join(folder, `seed-${seed}.jsonl`);
  const history = earlier
    ? new Journal(path).read()
    : await faultRun({ seed, forMs, path, plants, log: console.error });
  const verdicts = judge(history);
  console.error(`\nThe history is in ${path}\n`);
  console.log(summarize(history, verdicts));
  return verdicts.every(({ findings }) => findings.outcome === 'kept') ? 0 : 1;
}
