import { Injectable } from '@nestjs/common';
import type {
  Comparison,
  Experiment,
  ExperimentMetrics,
  ExperimentStatus,
  Group,
  LiveState,
  ServiceRef,
} from '@spillway/contracts';
import { History, merged, toPoints } from '../metrics/history';
import { totalsOf } from '../metrics/totals';
import { ServiceStore } from '../services/service-store';
import { experimentIn } from './experiments';
import { Runs } from './runs';
import { distributionOf } from './statistics/distribution';
import { Run } from './statistics/run';
import { stopOf } from './stops';

const RATE_SPAN_MS = 10_000;

type Judged = ExperimentStatus & Pick<Comparison, 'sinceMs' | 'measures'> & { run: Run };

/** What operators see of experiments. */
@Injectable()
export class Comparisons {
  constructor(
    private readonly services: ServiceStore,
    private readonly runs: Runs,
    private readonly history: History,
  ) {}

  async list(ref: ServiceRef): Promise<ExperimentStatus[]> {
    const current = await this.services.read(ref);
    const statuses: ExperimentStatus[] = [];
    for (const experiment of current?.policy?.experiments ?? []) {
      const { run, sinceMs, measures, ...status } = await this.judge(
        ref,
        experiment,
        current!.live,
      );
      statuses.push(status);
    }
    return statuses;
  }

  async read(ref: ServiceRef, name: string): Promise<Comparison> {
    const current = await this.services.read(ref);
    const experiment = experimentIn(ref, current?.policy ?? null, name);
    const { frame, ...recent } = await this.history.groups(ref, name, RATE_SPAN_MS);
    const { run, ...judged } = await this.judge(ref, experiment, current!.live);
    const groupOf = (group: Group): Comparison[Group] => {
      const spans = recent[group].filter(({ atMs }) => atMs >= run.sinceMs && atMs < frame.toMs);
      const { admitted, refused } = merged(spans);
      return {
        requests: run.whole[group].counts.requests,
        requestsPerS: spans.length > 0 ? (admitted + refused) / spans.length : null,
      };
    };
    return {
      ...judged,
      control: groupOf('control'),
      treatment: groupOf('treatment'),
      distribution: distributionOf(run.whole),
    };
  }

  /** Also of an experiment that has ended, for as long as metrics are kept. */
  async metrics(ref: ServiceRef, name: string, rangeMs: number): Promise<ExperimentMetrics> {
    const { frame, control, treatment } = await this.history.groups(ref, name, rangeMs);
    return {
      ...frame,
      control: toPoints(frame, control, totalsOf),
      treatment: toPoints(frame, treatment, totalsOf),
    };
  }

  private async judge(
    ref: ServiceRef,
    experiment: Experiment,
    live: readonly LiveState[],
  ): Promise<Judged> {
    const key = { ...ref, experiment: experiment.name };
    const stop = stopOf(live, experiment.name) ?? null;
    const state = stop?.patch.experiment!.state ?? 'running';
    const loaded = await this.runs.load(key);
    // A halted run of an experiment that has resumed is about to be replaced.
    const saved = loaded?.halted && state !== 'halted' ? undefined : loaded;
    if (saved) this.runs.advance(key, saved);
    const run = saved?.run ?? new Run(Date.now());
    const sinceMs = saved ? run.sinceMs : null;
    return { experiment, state, stop, sinceMs, run, ...run.judge(experiment.guardrails) };
  }
}
