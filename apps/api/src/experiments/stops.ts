// Pausing, halting and resuming. Each runs inside `ServiceStore.change`.
import { canonicalJson, findExperiment } from '@spillway/contracts';
import type { Experiment, LiveState, Policy, ServiceRef } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import type { Outcome, ServiceState } from '../services/service-store';

type Entries = Outcome<unknown>['entries'];

export interface Cause {
  actor: string;
  reason?: string;
}

export function stopOf(live: readonly LiveState[], name: string): LiveState | undefined {
  return live.find(({ patch }) => patch.experiment?.name === name);
}

/** An experiment that is stopped already stays as it is, so a pause never hides a halt's reason. */
export async function stop(
  tx: Transaction,
  { environment, service, live }: ServiceState,
  name: string,
  state: 'paused' | 'halted',
  { actor, reason }: Cause,
): Promise<Entries> {
  if (stopOf(live, name)) return [];
  const key = { environment, service, kind: 'experiment', subject: name };
  const patch = { experiment: { name, state } };
  await tx.liveState.create({
    data: { ...key, owner: actor, reason: reason ?? '', patch, since: new Date() },
  });
  const summary = `${state === 'paused' ? 'Paused' : 'Halted'} experiment ${name}`;
  return [{ actor, action: `experiment.${state}`, summary, reason }];
}

export async function resume(
  tx: Transaction,
  { live }: ServiceState,
  name: string,
  cause: Cause,
): Promise<Entries> {
  const stopped = stopOf(live, name);
  if (!stopped) return [];
  await tx.liveState.delete({ where: { id: stopped.id } });
  return [{ ...cause, action: 'experiment.resumed', summary: `Resumed experiment ${name}` }];
}

/** What is tried, and on whom. A comparison holds only as long as this stays the same. */
function designOf(experiment: Experiment | undefined): string | undefined {
  if (!experiment) return undefined;
  const { share, description, guardrails, ...design } = experiment;
  return canonicalJson(design);
}

/** Drops the comparisons that saving `policy` outdates, and the stops of experiments that it lacks. */
export async function followExperiments(
  tx: Transaction,
  current: ServiceState,
  policy: Policy,
): Promise<void> {
  const ref: ServiceRef = { environment: current.environment, service: current.service };
  const outdated = (current.policy?.experiments ?? [])
    .filter((before) => designOf(before) !== designOf(findExperiment(policy, before.name)))
    .map(({ name }) => name);
  if (outdated.length === 0) return;
  const gone = outdated.filter((name) => !findExperiment(policy, name));
  await tx.experimentRun.deleteMany({ where: { ...ref, experiment: { in: outdated } } });
  await tx.liveState.deleteMany({ where: { ...ref, kind: 'experiment', subject: { in: gone } } });
}
