import { Injectable, NotFoundException } from '@nestjs/common';
import { validatePolicy, type SaveResult, type ServiceRef } from '@spillway/contracts';
import { Policies } from '../policies/policies';
import { ServiceStore } from '../services/service-store';
import { confirmed } from './trial-state';

@Injectable()
export class Trials {
  constructor(
    private readonly services: ServiceStore,
    private readonly policies: Policies,
  ) {}

  /** The trial ends and its revision is made in one change, so no instance sees the old rules between. */
  confirm(ref: ServiceRef, actor: string, id: string): Promise<SaveResult> {
    return this.services.change(ref, async (tx, current) => {
      const state = current.live.find((one) => one.id === id);
      const trial = state?.patch.trial;
      if (!trial) {
        throw new NotFoundException(
          'No such trial. It may have run out, or been confirmed or reverted; the audit log says which.',
        );
      }
      await tx.liveState.delete({ where: { id } });
      const saved = await this.policies.save(
        tx,
        { ref, author: state.owner, reason: state.reason || undefined },
        { ...current, live: current.live.filter((one) => one !== state) },
        validatePolicy(confirmed(current.policy, trial), { forService: ref.service }),
      );
      const entry = { actor, action: 'trial.confirmed', summary: `Confirmed: ${trial.summary}` };
      return { result: saved.result, entries: [entry, ...saved.entries] };
    });
  }
}
