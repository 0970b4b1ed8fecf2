import { PolicyError, SLA_TERMS, templateIssue, validatePolicy } from '@spillway/contracts';
import type { FieldIssue, Policy, Sla, SlaTemplate, SlaTerms } from '@spillway/contracts';

/** A form's inputs as typed. An empty one gives no field. */
export type Typed = Record<string, string>;

const NUMBERS = new Set(['burstMultiple', 'dailyQps', 'peakQps', 'limit', 'minimumCalls']);

/** The fields of each generated rule that the form offers. Other patches are kept as they are. */
export const PATCH_FIELDS: Record<string, readonly string[]> = {
  'sla.rate': ['mode', 'limit'],
  'sla.concurrency': ['mode', 'limit'],
  'sla.breaker': ['mode', 'failureRate', 'minimumCalls', 'openFor'],
};

export interface SlaDraft {
  template: string;
  templateVersion: number;
  shadow: boolean;
  traffic: Typed;
  terms: Typed;
  rules: Record<string, Typed>;
}

export function typedOf(values: object = {}, fields: readonly string[]): Typed {
  return Object.fromEntries(
    fields.map((field) => [field, String((values as Record<string, unknown>)[field] ?? '')]),
  );
}

/** What is not a number stays text, for the schema to refuse by name. */
export function valuesOf(typed: Typed): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(typed)
      .map(([field, text]) => [field, text.trim()] as const)
      .filter(([, text]) => text !== '')
      .map(([field, text]) => [field, NUMBERS.has(field) && isFinite(+text) ? +text : text]),
  );
}

export function draftOf(sla: Partial<Sla> & Pick<Sla, 'template'>): SlaDraft {
  return {
    template: sla.template,
    templateVersion: sla.templateVersion!,
    shadow: sla.mode === 'shadow',
    traffic: typedOf(sla, ['dailyQps', 'peakQps']),
    terms: typedOf(sla.overrides, SLA_TERMS),
    rules: Object.fromEntries(
      Object.entries(PATCH_FIELDS).map(([name, fields]) => [
        name,
        typedOf(sla.overrides?.rules?.[name], fields),
      ]),
    ),
  };
}

const hasFields = (value: object): boolean => Object.keys(value).length > 0;

function slaOf(draft: SlaDraft, before: Sla | undefined): unknown {
  const patches = Object.entries(draft.rules).map(([name, typed]): [string, object] => {
    const kept = Object.entries(before?.overrides?.rules?.[name] ?? {}).filter(
      ([field]) => !(field in typed),
    );
    return [name, { ...Object.fromEntries(kept), ...valuesOf(typed) }];
  });
  const rules = Object.fromEntries(patches.filter(([, patch]) => hasFields(patch)));
  const overrides = { ...valuesOf(draft.terms), ...(hasFields(rules) && { rules }) };
  return {
    template: draft.template,
    templateVersion: draft.templateVersion,
    ...valuesOf(draft.traffic),
    ...(draft.shadow && { mode: 'shadow' }),
    ...(hasFields(overrides) && { overrides }),
  };
}

/** `base` with the draft as its SLA, or what is wrong with that. */
export function applyDraft(
  base: Policy,
  draft: SlaDraft,
  template: Pick<SlaTemplate, 'terms'>,
): { policy?: Policy; issues: readonly FieldIssue[] } {
  try {
    // Of the rest, only presets can stand in the way, and a large policy is slow to check.
    const { sla } = validatePolicy({ sla: slaOf(draft, base.sla) });
    const policy = { ...base, sla };
    const issue = templateIssue(policy, template);
    return issue ? { issues: [issue] } : { policy, issues: [] };
  } catch (error) {
    if (error instanceof PolicyError) return { issues: error.issues };
    throw error;
  }
}

/** Whether the policy has the preset that these terms would activate. */
export function canActOn({ onBreach }: SlaTerms, levels: readonly number[]): boolean {
  return onBreach === 'alert' || levels.some((level) => onBreach === `level-${level}`);
}
