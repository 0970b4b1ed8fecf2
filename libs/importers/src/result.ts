import { formatIssue, PolicyError, type FieldIssue, type Policy } from '@spillway/contracts';

/** One file of another product's configuration. `name` appears in messages. */
export interface SourceFile {
  name: string;
  text: string;
}

/** Something to say about one place in a source file. */
export interface Finding extends FieldIssue {
  file: string;
}

export interface Imported {
  /** Valid for a server. */
  policy: Policy;
  /** Each thing that the policy leaves out, or does differently. */
  untranslated: Finding[];
}

/** Throws an `ImportError` when a file is invalid. */
export type Importer = (files: readonly SourceFile[]) => Imported;

export function formatFinding(finding: Finding): string {
  return `${finding.file}: ${formatIssue(finding)}`;
}

/** A source that its own product would reject, or that no policy can hold. */
export class ImportError extends Error {
  override readonly name = 'ImportError';

  constructor(readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join('\n'));
  }
}

/** Runs `read`, and turns a `PolicyError` from it into an `ImportError` that names the file. */
export function inFile<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw new ImportError(error.issues.map((issue) => ({ ...issue, file })));
  }
}
