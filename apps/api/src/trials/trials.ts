import { Injectable, NotFoundException } from '@nestjs/common';
import { validatePolicy } from '@spillway/contracts';
import type { RevertedTrial, SaveResult, ServiceRef } from '@spillway/contracts';
import { Database } from '../database/database';
import { Policies } from '../policies/policies';
import { ServiceStore } from '../services/service-store';
import { confirmed } from './trial-state';

@Injectable()
export class Trials {
  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly policies: Policies,
  ) {}

  /** The latest trial, if it has ended without being confirmed. */
  async reverted(ref: ServiceRef): Promise<RevertedTrial[]> {
    const current = await this.services.read(ref);
    const rows = await this.database.unconfirmedTrial.findMany({ where: ref });
    return rows
      .filter((row) => !current?.live.some(({ id }) => id === row.id))
      .map(({ owner, since, edit }) => ({
        owner,
        sinceMs: since.getTime(),
        edit: JSON.parse(edit),
      }));
  }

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
      await tx.unconfirmedTrial.deleteMany({ where: ref });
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
