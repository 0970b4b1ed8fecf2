import { checkTemplate, policyJsonSchema, validatePolicy, type Policy } from '@spillway/contracts';
import { formatFinding } from '@spillway/importers';
import { counted, print, printJson, tell } from '../output';
import { forServer, readPolicyFiles } from './read';

export interface ValidateOptions {
  standalone?: boolean;
  json?: boolean;
}

const forStandalone = (value: unknown): Policy => checkTemplate(validatePolicy(value));

export async function validate(paths: string[], options: ValidateOptions): Promise<void> {
  const files = await readPolicyFiles(paths, options.standalone ? forStandalone : forServer);
  const invalid = files.filter(({ policy }) => !policy).length;
  if (options.json) {
    printJson({
      valid: invalid === 0,
      files: files.map(({ file, policy, issues }) => ({ file, service: policy?.service, issues })),
    });
  } else {
    for (const { file, policy, issues } of files) {
      if (policy) print(`${file}: valid, ${counted(policy.rules?.length ?? 0, 'rule')}`);
      tell(...issues.map((issue) => formatFinding({ ...issue, file })));
    }
  }
  if (invalid > 0) throw new Error(`${counted(invalid, 'file')} of ${files.length} not valid`);
}

export function schema(): void {
  console.log(JSON.stringify(policyJsonSchema(), null, 2));
}
