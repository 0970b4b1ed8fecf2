import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { toYaml, type Policy } from '@spillway/contracts';
import { EXIT, ExitError } from '../exit-error';
import { print } from '../output';
import { cannot, forServer, readPolicyFile } from './read';
import { fetchPolicies, meansTheSame } from './saved';

export interface ExportOptions {
  environment: string;
  out?: string;
  force?: boolean;
  json?: boolean;
}

/** Without the last line's end. */
export function policyText(policy: Policy, json?: boolean): string {
  return json ? JSON.stringify(policy, null, 2) : toYaml(policy).slice(0, -1);
}

async function stateOf(file: string, saved: Policy): Promise<'new' | 'unchanged' | 'replaced'> {
  if (!existsSync(file)) return 'new';
  const { policy } = await readPolicyFile(file, (value) => forServer(value, saved.service));
  return policy && meansTheSame(saved, policy) ? 'unchanged' : 'replaced';
}

export async function exportPolicies(services: string[], options: ExportOptions): Promise<void> {
  const { environment, out, force, json } = options;
  const policies = await fetchPolicies(environment, services);
  if (out === undefined) {
    if (policies.length === 1) return console.log(policyText(policies[0]!, json));
    throw new Error(
      `a file holds one policy, and there are ${policies.length}; name one, or add --out DIR`,
    );
  }
  const files = new Map<string, { file: string; policy: Policy; state: string }>();
  for (const policy of policies) {
    const file = join(out, `${policy.service}.${json ? 'json' : 'yaml'}`);
    const twin = files.get(file.toLowerCase())?.file;
    if (twin)
      throw new Error(`${twin} and ${file} are one file on some systems; export them apart`);
    files.set(file.toLowerCase(), { file, policy, state: await stateOf(file, policy) });
  }
  const differing = [...files.values()].filter(({ state }) => state === 'replaced');
  if (differing.length > 0 && !force) {
    const names = differing.map(({ file }) => file).join(', ');
    throw new ExitError(
      `these differ from the server; add --force to replace them: ${names}`,
      EXIT.conflict,
    );
  }
  await mkdir(out, { recursive: true }).catch(cannot('create', out));
  for (const { file, policy, state } of files.values()) {
    // A file that says the same keeps its comments and its layout.
    if (state !== 'unchanged') {
      await writeFile(file, `${policyText(policy, json)}\n`).catch(cannot('write', file));
    }
    print(`${file}: ${state}`);
  }
}
