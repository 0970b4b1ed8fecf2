import { Injectable, NotFoundException } from '@nestjs/common';
import { canonicalJson, diffPolicies, validatePolicy } from '@spillway/contracts';
import type { Policy, Rule, SaveResult, ServiceRef } from '@spillway/contracts';
import { Database, type Transaction } from '../database/database';
import { followPolicy } from '../degradation/transitions';
import { followExperiments } from '../experiments/stops';
import { endOrphanedHolds } from '../live/orphaned-holds';
import {
  MANY_TIMEOUT_MS,
  ServiceStore,
  type Outcome,
  type ServiceState,
} from '../services/service-store';
import { pinTemplate } from '../sla/template-rows';
import { requireRoomBesideTrial, startTrial } from '../trials/trial-state';
import { revisionsNamed, staleEdit } from './if-match';
import { Revisions } from './revisions';
import { summarize } from './summary';

/** Who changes which policy, why, and from which revision. */
export interface Edit {
  ref: ServiceRef;
  author: string;
  reason?: string;
  ifMatch?: string;
  /** What the save amounts to, said before its changes in the history. */
  deed?: string;
  /** A duration: the change goes on trial, and is saved only if someone confirms it in time. */
  tryFor?: string;
}

const ruleIn = (policy: Policy | null, name: string): Rule | undefined =>
  policy?.rules?.find((rule) => rule.name === name);

@Injectable()
export class Policies {
  constructor(
    private readonly database: Database,
    private readonly services: ServiceStore,
    private readonly revisions: Revisions,
  ) {}

  /** `policy` must be valid for the service. */
  replace(edit: Edit, policy: Policy, restoredFrom?: number): Promise<SaveResult> {
    return this.rewrite(edit, () => policy, restoredFrom);
  }

  /** Saves what `make` makes of the current state, which must be a valid policy. */
  rewrite(
    edit: Edit,
    make: (current: ServiceState) => Policy,
    restoredFrom?: number,
  ): Promise<SaveResult> {
    return this.services.change(edit.ref, (tx, current) => {
      if (revisionsNamed(edit.ifMatch, current.revision)?.includes(current.revision) === false) {
        throw staleEdit('The policy', current.revision);
      }
      return this.save(tx, edit, current, make(current), restoredFrom);
    });
  }

  /** Saves an old policy as a new revision. */
  async restore(edit: Edit, revision: number): Promise<SaveResult> {
    const { policy } = await this.revisions.read(edit.ref, revision);
    return this.replace(edit, validatePolicy(policy, { forService: edit.ref.service }), revision);
  }

  /** Saves a new policy for each service, or for none. `rewrite` must give a valid one. */
  rewriteAll(
    refs: readonly ServiceRef[],
    author: string,
    reason: string | undefined,
    rewrite: (current: ServiceState) => Policy,
  ): Promise<(SaveResult & ServiceRef)[]> {
    return this.services.changeAll(
      refs,
      async (tx, current) => {
        const ref = { environment: current.environment, service: current.service };
        const saved = await this.save(tx, { ref, author, reason }, current, rewrite(current));
        return { ...saved, result: { ...ref, ...saved.result } };
      },
      (run) => this.database.$transaction(run, { timeout: MANY_TIMEOUT_MS }),
    );
  }

  putRule(edit: Edit, rule: Rule): Promise<SaveResult> {
    return this.editRule(edit, rule.name, (rules, index) =>
      index < 0 ? [...rules, rule] : rules.with(index, rule),
    );
  }

  deleteRule(edit: Edit, name: string): Promise<SaveResult> {
    return this.editRule(edit, name, (rules, index) => {
      if (index < 0) throw new NotFoundException(`${edit.ref.service} has no rule "${name}".`);
      return rules.toSpliced(index, 1);
    });
  }

  private editRule(
    edit: Edit,
    name: string,
    rewrite: (rules: Rule[], index: number) => Rule[],
  ): Promise<SaveResult> {
    return this.services.change(edit.ref, async (tx, current) => {
      if (!(await this.isRuleAsSeen(tx, edit, current, name))) {
        throw staleEdit(`Rule "${name}"`, current.revision);
      }
      const rules = current.policy?.rules ?? [];
      const index = rules.findIndex((rule) => rule.name === name);
      // One valid rule can still take the whole policy past a limit.
      const policy = validatePolicy({ ...current.policy, rules: rewrite(rules, index) });
      return this.save(tx, edit, current, policy);
    });
  }

  private async isRuleAsSeen(
    tx: Transaction,
    { ref, ifMatch }: Edit,
    current: ServiceState,
    name: string,
  ): Promise<boolean> {
    const named = revisionsNamed(ifMatch, current.revision);
    if (!named || named.includes(current.revision)) return true;
    for (const revision of named) {
      const seen = ruleIn(await this.revisions.policyAt(tx, ref, revision), name);
      if (canonicalJson(seen) === canonicalJson(ruleIn(current.policy, name))) return true;
    }
    return false;
  }

  /** For use inside `ServiceStore.change`. */
  async save(
    tx: Transaction,
    edit: Edit,
    current: ServiceState,
    written: Policy,
    restoredFrom?: number,
  ): Promise<Outcome<SaveResult>> {
    const policy = await pinTemplate(tx, written, current.policy);
    if (canonicalJson(policy) === canonicalJson(current.policy)) {
      return { result: { revision: current.revision, changed: false, changes: [] }, entries: [] };
    }
    if (edit.tryFor) return startTrial(tx, edit, edit.tryFor, current, policy);
    requireRoomBesideTrial(current, policy);
    const { ref, author, reason } = edit;
    const revision = current.revision + 1;
    const changes = diffPolicies(current.policy, policy);
    const deed = restoredFrom ? `Restored revision ${restoredFrom}` : edit.deed;
    const summary = (deed ? `${deed}. ` : '') + summarize(changes);
    const record = { revision, reason, summary };
    await tx.revision.create({
      data: { ...ref, ...record, author, policy: JSON.stringify(policy), createdAt: new Date() },
      select: { revision: true },
    });
    const followed = await followPolicy(tx, current, policy, author);
    await followExperiments(tx, current, policy);
    const action = restoredFrom ? 'policy.restored' : 'policy.saved';
    const ended = await endOrphanedHolds(tx, current, policy, author);
    return {
      result: { revision, changed: true, changes },
      entries: [{ ...record, actor: author, action }, ...ended, ...followed],
    };
  }
}
