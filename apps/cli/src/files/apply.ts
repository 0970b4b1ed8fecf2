import { createInterface } from 'node:readline';
import { saveQuerySchema, saveResultSchema, validateWith } from '@spillway/contracts';
import type { SaveResult } from '@spillway/contracts';
import { EXIT, ExitError, Found } from '../exit-error';
import { print, printJson, tell } from '../output';
import { rest } from '../rest';
import { pathOf } from '../services';
import { makePlans, planLines, undoneLines, type Plan, type PlanOptions } from './plan';

export interface ApplyOptions extends PlanOptions {
  reason?: string;
  try?: string;
  force?: boolean;
  dryRun?: boolean;
}

const withoutPolicy = ({ policy, ...plan }: Plan): Omit<Plan, 'policy'> => plan;

export async function diff(sources: string[], options: PlanOptions): Promise<void> {
  const { environment, json } = options;
  const plans = await makePlans(sources, options);
  if (json) printJson({ environment, services: plans.map(withoutPolicy) });
  else for (const plan of plans) planLines(plan, environment).forEach((line) => print(line));
  if (plans.some(({ changed }) => changed)) throw new Found();
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) =>
    terminal.on('close', () => resolve('')).question(`${question} [y/N] `, resolve),
  );
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function requireConsent(plans: Plan[], { json, force }: ApplyOptions): Promise<void> {
  const undoing = plans.filter(({ undoes }) => undoes.length > 0);
  if (json) tell(...undoing.flatMap(undoneLines));
  if (undoing.length === 0 || force || (await agrees('Undo those changes?'))) return;
  const names = undoing.map(({ service }) => service).join(', ');
  throw new ExitError(
    `nothing was saved, because it would undo edits to ${names}. Take them over with "spillway export", or add --force`,
    EXIT.conflict,
  );
}

function save(plan: Plan, environment: string, query: URLSearchParams): Promise<SaveResult> {
  const { service, policy, revision } = plan;
  const call = { method: 'PUT', headers: { 'if-match': `"${revision}"` } };
  const path = `${pathOf({ environment, service })}/policy?${query}`;
  return rest(path, saveResultSchema, policy, call).catch((error: Error) => {
    error.message = `${service}: ${error.message}`;
    throw error;
  });
}

/** Services are saved one by one. The first failure ends it, and a repeat carries on from there. */
export async function apply(sources: string[], options: ApplyOptions): Promise<void> {
  const { environment, json, reason, try: tryFor, dryRun = false } = options;
  const fields = { source: 'apply', ...(reason && { reason }), ...(tryFor && { try: tryFor }) };
  const query = new URLSearchParams(validateWith(saveQuerySchema, fields));
  const plans = await makePlans(sources, options);
  const say = (line: string): void => void (json || print(line));
  for (const plan of plans) planLines(plan, environment).forEach(say);
  const results = new Map<Plan, SaveResult>();
  try {
    if (dryRun) return say('Dry run: nothing was changed.');
    await requireConsent(plans, options);
    for (const plan of plans.filter(({ changed }) => changed)) {
      const result = await save(plan, environment, query);
      results.set(plan, result);
      if (result.trial)
        say(`${plan.service} is on trial for ${tryFor}; confirm it in the dashboard.`);
      else say(`Saved ${plan.service} as revision ${result.revision}.`);
    }
  } finally {
    const services = plans.map((plan) => {
      const { changed, revision, trial } = results.get(plan) ?? {};
      return { ...withoutPolicy(plan), saved: changed ? revision : null, trial };
    });
    if (json) printJson({ environment, dryRun, services });
  }
}
