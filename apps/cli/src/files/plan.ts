import { diffPolicies, fieldIssue, PolicyError } from '@spillway/contracts';
import type { Policy, PolicyChange, RevisionSummary } from '@spillway/contracts';
import { ImportError } from '@spillway/importers';
import { timeOf } from '../output';
import { editsUndone } from './outside-edits';
import { forServer, readPolicyFiles } from './read';
import { fetchPolicies, fetchSaved, meansTheSame, pinnedTo } from './saved';

export interface PlanOptions {
  environment: string;
  from?: string;
  service?: string;
  json?: boolean;
}

interface Wanted {
  service: string;
  /** A file, or an environment. */
  source: string;
  policy: Policy;
}

export interface Plan extends Wanted {
  /** The one that was compared, and that the save names in `If-Match`. */
  revision: number;
  changed: boolean;
  changes: PolicyChange[];
  /** Edits made outside the files, newest first, of which the save would undo something. */
  undoes: RevisionSummary[];
}

const MAX_EDITS_SHOWN = 5;

async function fromFiles(paths: string[], service?: string): Promise<Wanted[]> {
  if (paths.length === 0) throw new Error('name a file or a folder, or give --from ENVIRONMENT');
  const files = await readPolicyFiles(paths, (value) => {
    const policy = forServer(value, service);
    if (service ?? policy.service) return policy;
    throw new PolicyError([fieldIssue(['service'], 'is required, here or as --service')]);
  });
  const findings = files.flatMap(({ file, issues }) => issues.map((issue) => ({ ...issue, file })));
  if (findings.length > 0) throw new ImportError(findings);
  const wanted = new Map<string, Wanted>();
  for (const { file, policy } of files) {
    const name = service ?? policy!.service!;
    const other = wanted.get(name)?.source;
    if (other) throw new Error(`${other} and ${file} are both for the service ${name}`);
    wanted.set(name, { service: name, source: file, policy: policy! });
  }
  return [...wanted.values()];
}

async function fromEnvironment(services: string[], from: string, to: string): Promise<Wanted[]> {
  if (from === to) throw new Error(`--from and --environment are both ${from}`);
  const policies = await fetchPolicies(from, services);
  return policies.map((policy) => ({ service: policy.service, source: from, policy }));
}

/** Compares each wanted policy with the saved one. Every file is checked before the first call. */
export async function makePlans(sources: string[], options: PlanOptions): Promise<Plan[]> {
  const { environment, from, service } = options;
  const all = from ? fromEnvironment(sources, from, environment) : fromFiles(sources, service);
  const plans = [];
  for (const wanted of await all) {
    const ref = { environment, service: wanted.service };
    const saved = await fetchSaved(ref);
    const changed = !meansTheSame(saved.policy, wanted.policy);
    const changes = diffPolicies(saved.policy, pinnedTo(saved.policy, wanted.policy));
    const undoes = await editsUndone(ref, saved, changes);
    plans.push({ ...wanted, revision: saved.revision, changed, changes, undoes });
  }
  return plans;
}

function changeLines({ section, name, change, fields, resets }: PolicyChange): string[] {
  const show = (value: unknown): string => JSON.stringify(value) ?? '(not set)';
  const sign = { added: '+', removed: '-', changed: '~' }[change];
  const afresh = resets.length > 0 ? ` (starts afresh: new ${resets.join(', ')})` : '';
  return [
    `  ${sign} ${section}: ${name}${afresh}`,
    ...fields.map(({ field, before, after }) => {
      const value =
        change === 'changed' ? `${show(before)} → ${show(after)}` : show(after ?? before);
      return `      ${field}: ${value}`;
    }),
  ];
}

export function undoneLines({ service, undoes }: Plan): string[] {
  if (undoes.length === 0) return [];
  const more = undoes.length - MAX_EDITS_SHOWN;
  return [
    `  ! This undoes changes to ${service} that did not come from "spillway apply":`,
    ...undoes.slice(0, MAX_EDITS_SHOWN).map(({ revision, author, atMs, summary, reason }) => {
      const why = reason ? ` ("${reason}")` : '';
      return `      revision ${revision} by ${author}, ${timeOf(atMs)}: ${summary}${why}`;
    }),
    ...(more > 0 ? [`      and ${more} earlier`] : []),
  ];
}

export function planLines(plan: Plan, environment: string): string[] {
  const { service, source, revision, changed, changes } = plan;
  if (!changed) return [`${service} in ${environment}: unchanged`];
  return [
    `${service} in ${environment}: ${revision ? `revision ${revision}` : 'no policy'} → ${source}`,
    ...changes.flatMap(changeLines),
    ...(revision > 0 && changes.length === 0 ? ['  ~ the order of its items'] : []),
    ...undoneLines(plan),
  ];
}
