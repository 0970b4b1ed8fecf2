import { fieldIssue, formatIssue, PolicyError, validatePolicy } from '@spillway/contracts';
import { validateRule, type FieldIssue, type Rule } from '@spillway/contracts';
import { locate } from './locate';
import { inFile, type Imported, type SourceFile } from './result';
import { RuleNames } from './rule-names';

/** One entry of a source file, to which a translator says what becomes of it. */
export interface Entry {
  /** Adds a rule. Fields that are undefined are dropped. One that is not valid is named and left out. */
  add(title: string, rule: Record<string, unknown>): void;
  /** Names what a field, or with undefined the whole entry, loses in translation. */
  note(field: string | undefined, message: string): void;
}

/** Gathers the rules of one policy, and what they leave out, from any number of files. */
export class Translation {
  private readonly rules: Rule[] = [];
  private readonly names = new RuleNames();
  private readonly issues = new Map<SourceFile, FieldIssue[]>();

  entry(file: SourceFile, at: readonly PropertyKey[]): Entry {
    const issues = this.issues.get(file) ?? [];
    this.issues.set(file, issues);
    const note: Entry['note'] = (field, message) =>
      void issues.push(fieldIssue(field === undefined ? at : [...at, field], message));
    const add: Entry['add'] = (title, fields) => {
      const rule = JSON.parse(JSON.stringify({ name: this.names.from(title), ...fields }));
      try {
        this.rules.push(validateRule(rule));
      } catch (error) {
        if (!(error instanceof PolicyError)) throw error;
        note(undefined, `is left out, as no rule can hold it (${formatIssue(error.issues[0]!)})`);
      }
    };
    return { add, note };
  }

  finish(files: readonly SourceFile[], service?: string): Imported {
    const policy = { version: 1, ...(service && { service }), rules: this.rules };
    return {
      policy: inFile(files.map(({ name }) => name).join(', '), () =>
        validatePolicy(policy, { forService: service ?? '' }),
      ),
      untranslated: files.flatMap((file) =>
        locate(file, this.issues.get(file) ?? []).sort((a, b) => a.line! - b.line!),
      ),
    };
  }
}

export function noteUnknown(entry: Entry, fields: object, known: readonly string[]): void {
  for (const [field, value] of Object.entries(fields)) {
    if (known.includes(field) || value === null || value === undefined) continue;
    entry.note(field, 'is left out: the importer does not know this field');
  }
}

/** A limit is a whole number, so 0.5 a second becomes 5 in ten seconds. */
export function wholeRate(count: number, perMs: number): { limit: number; perMs: number } {
  const isWhole = (scale: number): boolean =>
    Math.abs(count * scale - Math.round(count * scale)) < 1e-9;
  const scale = [1, 10, 100].find(isWhole) ?? 1_000;
  return { limit: Math.round(count * scale), perMs: perMs * scale };
}

/** A number may be written as text, as forms and spreadsheets save it. */
export function numberOf(value: unknown): unknown {
  return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value.trim()) ? Number(value) : value;
}
