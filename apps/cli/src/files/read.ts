import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { fieldIssue, LIMITS, parseText, PolicyError, validatePolicy } from '@spillway/contracts';
import type { FieldIssue, Policy } from '@spillway/contracts';

const UTF8 = new TextDecoder('utf-8', { fatal: true });
const POLICY_FILE = /^[^.].*(?<!\.schema)\.(ya?ml|json)$/i;

export interface PolicyFile {
  file: string;
  /** Absent when there are issues. */
  policy?: Policy;
  issues: readonly FieldIssue[];
}

/** Rethrows the error of a file operation without its code and system call. */
export function cannot(verb: string, path: string): (cause: Error) => never {
  return (cause) => {
    const why = /^\w+: ([^,]+)/.exec(cause.message)?.[1] ?? cause.message;
    throw new Error(`cannot ${verb} ${path}: ${why}`, { cause });
  };
}

async function readStart(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
    chunks.push(chunk);
    if ((length += chunk.length) > LIMITS.policyBytes) break;
  }
  return Buffer.concat(chunks);
}

/** `-` is standard input. Throws a `PolicyError` for what is not text of a policy's size. */
export async function readText(path: string): Promise<string> {
  const bytes = await readStart(path).catch(cannot('read', path));
  const refusal = (message: string): PolicyError => new PolicyError([fieldIssue([], message)]);
  if (bytes.length > LIMITS.policyBytes) {
    throw refusal(`the file is past the limit of ${LIMITS.policyBytes / 2 ** 20} MB`);
  }
  try {
    return UTF8.decode(bytes);
  } catch {
    throw refusal('the file is not UTF-8 text; save it as UTF-8');
  }
}

/** Not those of its subfolders, which often stand for other environments. */
async function filesAt(path: string): Promise<string[]> {
  if (path === '-' || !(await stat(path).catch(cannot('read', path))).isDirectory()) {
    return [normalize(path)];
  }
  const names = (await readdir(path)).filter((name) => POLICY_FILE.test(name)).sort();
  if (names.length === 0) throw new Error(`${path} holds no .yaml, .yml or .json file`);
  return names.map((name) => join(path, name));
}

/** Checks a policy as a server would, for the service that it names or else for `service`. */
export function forServer(value: unknown, service?: string): Policy {
  const named = (value as Policy | null)?.service;
  return validatePolicy(value, { forService: service ?? named ?? '' });
}

export async function readPolicyFile(
  file: string,
  check: (value: unknown) => Policy,
): Promise<PolicyFile> {
  try {
    return { file, policy: parseText(await readText(file), check), issues: [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return { file, issues: error.issues };
  }
}

export async function readPolicyFiles(
  paths: readonly string[],
  check: (value: unknown) => Policy,
): Promise<PolicyFile[]> {
  const files = [];
  for (const file of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    files.push(await readPolicyFile(file, check));
  }
  return files;
}
