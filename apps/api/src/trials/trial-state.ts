// What a trial means for a save. Each of these runs inside `ServiceStore.change`.
import { randomUUID } from 'node:crypto';
import { ConflictException } from '@nestjs/common';
import { diffPolicies, durationMs, editBetween, fieldIssue, LIMITS } from '@spillway/contracts';
import { PolicyError, trialIn, validatePolicy, withEdit } from '@spillway/contracts';
import type { Policy, SaveResult, Trial } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import { toLiveState } from '../live/live-rows';
import type { Edit } from '../policies/policies';
import { summarize } from '../policies/summary';
import type { Outcome, ServiceState } from '../services/service-store';
import { runnable } from '../sla/template-rows';

function inTheWay({ live, service }: ServiceState, problem: string): ConflictException {
  const { owner, patch, expiresAtMs } = trialIn(live)!;
  const leftS = Math.ceil((expiresAtMs! - Date.now()) / 1_000);
  return new ConflictException(
    `${problem} ${owner} is trying a change to ${service} for ${leftS} s more: ${patch.trial!.summary}. Confirm or revert it first. Nothing was saved.`,
  );
}

function partsOf({ rules, removed, order, sections }: Omit<Trial, 'summary'>): string[] {
  return [
    ...[...rules.map(({ name }) => name), ...removed].map((name) => `Rule "${name}"`),
    ...Object.keys(sections).map((name) => `The policy's "${name}"`),
    ...(order ? ['The order of the rules'] : []),
  ];
}

/** What confirming `trial` saves. */
export function confirmed(policy: Policy | null, trial: Trial): Policy {
  return withEdit(policy ?? {}, { ...trial, sections: { ...trial.sections, ...trial.written } });
}

/** Refuses a save that the trial would hide or overwrite, or could no longer be confirmed on. */
export function requireRoomBesideTrial(current: ServiceState, next: Policy): void {
  const state = trialIn(current.live);
  if (!state) return;
  const tried = new Set(partsOf(state.patch.trial!));
  const shared = partsOf(editBetween(current.policy ?? {}, next)).find((part) => tried.has(part));
  if (shared) throw inTheWay(current, `${shared} is on trial.`);
  try {
    validatePolicy(confirmed(next, state.patch.trial!));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw inTheWay(current, `This does not fit what is on trial (${error.issues[0]!.message}).`);
  }
}

export async function startTrial(
  tx: Transaction,
  { ref, author, reason }: Edit,
  tryFor: string,
  current: ServiceState,
  policy: Policy,
): Promise<Outcome<SaveResult>> {
  if (trialIn(current.live)) throw inTheWay(current, 'A service has one trial at a time.');
  const changes = diffPolicies(current.policy, policy);
  if (changes.some(({ section }) => section === 'experiments')) {
    const message = 'cannot go on trial, since guardrails watch only saved experiments';
    throw new PolicyError([fieldIssue(['experiments'], message)]);
  }
  const summary = summarize(changes);
  const trial: Trial = { summary, ...editBetween(current.policy ?? {}, policy) };
  const edit = JSON.stringify(trial);
  if (trial.sections.sla) {
    trial.written = { sla: policy.sla };
    trial.sections.sla = (await runnable(tx, policy)).sla;
  }
  const text = JSON.stringify({ trial });
  if (Buffer.byteLength(text) > LIMITS.trialBytes) {
    const message = `the change is past the limit of ${LIMITS.trialBytes / 1_024} KB for a trial`;
    throw new PolicyError([fieldIssue([], message)]);
  }
  const since = new Date();
  const row = await tx.liveState.create({
    data: {
      ...ref,
      kind: 'trial',
      // One that has just expired keeps its row until its expiry is recorded.
      subject: randomUUID(),
      owner: author,
      reason: reason ?? '',
      patch: JSON.parse(text),
      since,
      expiresAt: new Date(since.getTime() + durationMs(tryFor)),
    },
  });
  const kept = { id: row.id, owner: author, since, edit };
  await tx.unconfirmedTrial.upsert({
    where: { environment_service: ref },
    create: { ...ref, ...kept },
    update: kept,
  });
  const entry = { action: 'trial.started', summary: `On trial for ${tryFor}: ${summary}` };
  return {
    result: { revision: current.revision, changed: false, changes, trial: toLiveState(row) },
    entries: [{ ...entry, actor: author, reason }],
  };
}
