import { parseText, PolicyError, type FieldIssue } from '@spillway/contracts';
import { ImportError, inFile, type Finding, type SourceFile } from './result';

/** Gives each issue its file and line. The file must be valid YAML or JSON. */
export function locate(file: SourceFile, issues: readonly FieldIssue[]): Finding[] {
  if (issues.length === 0) return [];
  try {
    return inFile(file.name, () =>
      parseText(file.text, () => {
        throw new PolicyError(issues);
      }),
    );
  } catch (error) {
    if (error instanceof ImportError) return [...error.findings];
    throw error;
  }
}
