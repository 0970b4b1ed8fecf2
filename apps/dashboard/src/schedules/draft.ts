import { fieldIssue, PolicyError, scheduleSchema, validateWith } from '@spillway/contracts';
import type { FieldIssue, Schedule } from '@spillway/contracts';
import { parseDocument } from 'yaml';

/** What the form holds. Each kind of span keeps its own inputs, so switching loses nothing. */
export interface Draft {
  name: string;
  timeZone: string;
  repeat: 'once' | 'weekly';
  once: { from: string; until: string };
  weekly: { from: string; until: string };
  days: string[];
  factor: string;
  factorOn: string[];
  /** YAML, as in a policy. */
  rules: string;
  features: string;
}

export function blankDraft(): Draft {
  return {
    name: '',
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    repeat: 'once',
    once: { from: '', until: '' },
    weekly: { from: '09:00', until: '17:00' },
    days: [],
    factor: '2',
    factorOn: [],
    rules: '',
    features: '',
  };
}

function readYaml(field: string, text: string): unknown {
  const document = parseDocument(text, { prettyErrors: false });
  try {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS() ?? undefined;
  } catch (error) {
    throw new PolicyError([fieldIssue([field], (error as Error).message)]);
  }
}

export function readDraft(draft: Draft): { schedule?: Schedule; issues: readonly FieldIssue[] } {
  const { from, until } = draft[draft.repeat];
  const weekly = draft.repeat === 'weekly';
  try {
    const schedule = validateWith(scheduleSchema, {
      name: draft.name.trim() || undefined,
      timeZone: draft.timeZone.trim(),
      days: weekly ? draft.days : undefined,
      from: from.replace('T', ' ') || undefined,
      // A time input cannot say 24:00.
      until: weekly && until === '00:00' ? '24:00' : until.replace('T', ' ') || undefined,
      factor: draft.factor.trim() ? Number(draft.factor) : undefined,
      factorOn: draft.factorOn.length > 0 ? draft.factorOn : undefined,
      rules: readYaml('rules', draft.rules),
      features: readYaml('features', draft.features),
    });
    return { schedule, issues: [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return { issues: error.issues };
  }
}
