import { Injectable } from '@nestjs/common';
import { serviceId, type Direction, type Group, type ServiceRef } from '@spillway/contracts';
import { Database, type Transaction } from '../database/database';
import { fromText } from '../metrics/series/cell-text';
import { Seconds } from '../metrics/series/seconds';
import { groupName, seriesName } from '../metrics/series/series-name';
import { floorTo, SECOND_MS, settledUntilMs } from '../metrics/series/time';
import { Run, type ReadSecond } from './statistics/run';
import type { Pair, Sample } from './statistics/tally';

/** A second is read once, so it gets longer to fill up than a chart gives it. */
const GRACE_MS = 1_000;

export interface RunKey extends ServiceRef {
  experiment: string;
}

export interface SavedRun {
  id: string;
  halted: boolean;
  run: Run;
}

/**
 * Keeps each experiment's comparison in Postgres. What is stored may be half a minute old: any replica
 * brings it up to date from the seconds that it holds in memory.
 */
@Injectable()
export class Runs {
  constructor(
    private readonly database: Database,
    private readonly seconds: Seconds,
  ) {}

  /** Replaces any run before it, and leaves out the second that is under way. */
  async start(tx: Transaction, key: RunKey): Promise<void> {
    const since = new Date(floorTo(Date.now(), SECOND_MS) + SECOND_MS);
    await tx.experimentRun.deleteMany({ where: key });
    await tx.experimentRun.create({ data: { ...key, since, until: since, tallies: '{}' } });
  }

  async load(key: RunKey): Promise<SavedRun | undefined> {
    const row = await this.database.experimentRun.findFirst({ where: key });
    if (!row) return undefined;
    const { id, halted, since, until, tallies } = row;
    return { id, halted, run: new Run(since.getTime(), until.getTime(), tallies) };
  }

  /** False if the run has been halted or replaced since it was loaded. */
  async store(tx: Transaction, { id, halted, run }: SavedRun): Promise<boolean> {
    const data = { halted, until: new Date(run.untilMs), tallies: run.store() };
    return (await tx.experimentRun.updateMany({ where: { id, halted: false }, data })).count > 0;
  }

  /** Says whether there was anything to add. */
  advance(key: RunKey, { halted, run }: SavedRun): boolean {
    return !halted && run.advance(settledUntilMs(Date.now() - GRACE_MS), this.readerOf(key));
  }

  /** Outbound calls count only where there are no inbound ones, so a nested call never counts twice. */
  private readerOf(key: RunKey): ReadSecond {
    const seconds = this.seconds.read(serviceId(key));
    return (secondMs) => {
      const second = seconds.at(secondMs);
      const sampleOf = (group: Group, direction: Direction): Sample | undefined => {
        const name = groupName(key.experiment, group, direction);
        const [cohorts, latency] = (['cohorts', 'group'] as const).map((kind) => {
          const text = second?.get(seriesName(kind, name));
          return text === undefined ? [] : fromText(text).latency;
        });
        return cohorts!.length > 0 ? { cohorts: cohorts!, latency: latency! } : undefined;
      };
      const pairOf = (direction: Direction): Partial<Pair<Sample>> => ({
        control: sampleOf('control', direction),
        treatment: sampleOf('treatment', direction),
      });
      const inbound = pairOf('inbound');
      return (inbound.control ?? inbound.treatment) ? inbound : pairOf('outbound');
    };
  }
}
