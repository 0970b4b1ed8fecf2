import { PolicyError, validatePolicy } from '@spillway/contracts';
import { formatFinding, IMPORTERS, ImportError, type SourceFile } from '@spillway/importers';
import { Found } from '../exit-error';
import { tell } from '../output';
import { policyText } from './export';
import { readText } from './read';

export interface ImportOptions {
  from: keyof typeof IMPORTERS;
  service?: string;
  strict?: boolean;
  json?: boolean;
}

async function readSource(name: string): Promise<SourceFile> {
  try {
    return { name, text: await readText(name) };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw new ImportError(error.issues.map((issue) => ({ ...issue, file: name })));
  }
}

export async function importFiles(paths: string[], options: ImportOptions): Promise<void> {
  const { from, service, strict, json } = options;
  const files = [];
  for (const path of new Set(paths)) files.push(await readSource(path));
  const { policy, untranslated } = IMPORTERS[from](files);
  console.log(policyText(service ? validatePolicy({ ...policy, service }) : policy, json));
  for (const finding of untranslated) tell(formatFinding(finding));
  if (from === 'envoy' && service && service !== policy.service) {
    tell(`The domain names the service, so Envoy must now send the domain "${service}".`);
  }
  if (strict && untranslated.length > 0) throw new Found();
}
