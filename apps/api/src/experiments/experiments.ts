import {
  BadRequestException,
  ConflictException,
  Injectable,
  NotFoundException,
} from '@nestjs/common';
import { findExperiment, promoted, validatePolicy, withExperiment } from '@spillway/contracts';
import type { Experiment, LiveState, Policy, SaveResult, ServiceRef } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import { Policies, type Edit } from '../policies/policies';
import { ServiceStore, type Outcome, type ServiceState } from '../services/service-store';
import { resume, stop, stopOf, type Cause } from './stops';

export function experimentIn(ref: ServiceRef, policy: Policy | null, name: string): Experiment {
  const experiment = findExperiment(policy, name);
  if (!experiment) throw new NotFoundException(`${ref.service} has no experiment "${name}".`);
  return experiment;
}

/** What operators do to experiments. Each action is one transaction, with its audit entry. */
@Injectable()
export class Experiments {
  constructor(
    private readonly services: ServiceStore,
    private readonly policies: Policies,
  ) {}

  put(edit: Edit, experiment: Experiment): Promise<SaveResult> {
    return this.policies.rewrite(edit, ({ policy }) =>
      validatePolicy(withExperiment(policy ?? {}, experiment.name, experiment)),
    );
  }

  ramp(edit: Edit, name: string, share: string): Promise<SaveResult> {
    return this.rewrite(edit, name, (policy, experiment) =>
      withExperiment(policy, name, { ...experiment, share }),
    );
  }

  rollBack(edit: Edit, name: string): Promise<SaveResult> {
    const deed = `Rolled back ${name}`;
    return this.rewrite({ ...edit, deed }, name, (policy) => withExperiment(policy, name));
  }

  promote(edit: Edit, name: string): Promise<SaveResult> {
    return this.rewrite({ ...edit, deed: `Promoted ${name}` }, name, (policy, experiment, live) => {
      const stopped = stopOf(live, name);
      if (stopped?.patch.experiment?.state !== 'halted') return promoted(policy, experiment);
      throw new ConflictException(
        `A guardrail halted "${name}". ${stopped.reason} Resume it before you promote it.`,
      );
    });
  }

  pause(edit: Edit, name: string): Promise<void> {
    return this.change(edit, name, (tx, now, cause) => stop(tx, now, name, 'paused', cause));
  }

  resume(edit: Edit, name: string): Promise<void> {
    return this.change(edit, name, (tx, now, cause) => resume(tx, now, name, cause));
  }

  private rewrite(
    edit: Edit,
    name: string,
    make: (policy: Policy, experiment: Experiment, live: LiveState[]) => Policy,
  ): Promise<SaveResult> {
    return this.policies.rewrite(edit, ({ policy, live }) =>
      validatePolicy(make(policy!, experimentIn(edit.ref, policy, name), live)),
    );
  }

  private change(
    { ref, author: actor, reason, tryFor }: Edit,
    name: string,
    work: (
      tx: Transaction,
      current: ServiceState,
      cause: Cause,
    ) => Promise<Outcome<void>['entries']>,
  ): Promise<void> {
    if (tryFor) throw new BadRequestException('Pausing and resuming cannot go on trial.');
    return this.services.change(ref, async (tx, current) => {
      experimentIn(ref, current.policy, name);
      return { result: undefined, entries: await work(tx, current, { actor, reason }) };
    });
  }
}
