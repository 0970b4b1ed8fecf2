import {
  ruleShapeSchema,
  splitHttpResource,
  type FieldIssue,
  type RuleKind,
} from '@spillway/contracts';

/**
 * A rule as it is being written, which may be anything that YAML can hold. The form changes it one
 * field at a time, so what the form has no input for stays as it is.
 */
export type Draft = Record<string, unknown>;
export type Path = FieldIssue['path'];

export function isRecord(value: unknown): value is Draft {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(draft: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Draft | null | undefined)?.[step], draft);
}

/** A copy with `value` at `path`. Undefined removes the field, and a parent that it leaves empty. */
export function withValue(parent: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const child = withValue(valueAt(parent, [step]), rest, value);
  if (Array.isArray(parent) && typeof step === 'number') return parent.with(step, child ?? {});
  const entries = Object.entries({ ...(isRecord(parent) && parent), [step]: child }).filter(
    ([, inner]) => inner !== undefined,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Digits become a number. Anything else stays as typed, for validation to name. */
export function readCount(text: string): number | string | undefined {
  if (text === '') return undefined;
  return /^\d{1,15}$/.test(text.trim()) ? Number(text) : text;
}

const STARTERS: Record<RuleKind, Draft> = {
  rate: { per: '1s', scope: 'cluster' },
  concurrency: { scope: 'cluster' },
  breaker: { failureRate: '50%' },
  access: { action: 'deny' },
  overload: {},
};

function fieldsOf(kind: unknown): string[] {
  const schema = ruleShapeSchema.options.find(({ shape }) => shape.kind.value === kind);
  return Object.keys(schema?.shape ?? {});
}

/**
 * The draft as another kind of rule. It keeps the fields that both kinds take, and gets the rest
 * from `earlier`: the draft as it last was when of that kind.
 */
export function withKind(draft: Draft, kind: RuleKind, earlier = STARTERS[kind]): Draft {
  // A breaker has only one scope, so that is no choice to carry to or from it.
  const hasOwnScope = kind === 'breaker' || draft.kind === 'breaker';
  const isShared = (field: string): boolean =>
    [kind, draft.kind].every((side) => fieldsOf(side).includes(field)) &&
    !(field === 'scope' && hasOwnScope) &&
    !(field === 'limit' && [draft.limit, earlier.limit].includes('auto'));
  const kept = Object.entries(draft).filter(
    ([field]) => isShared(field) || !fieldsOf(draft.kind).includes(field),
  );
  const restored = Object.entries(earlier).filter(([field]) => !isShared(field));
  return { ...Object.fromEntries([...restored, ...kept]), kind };
}

/** A new rate rule, for `resource` if one is given. It leaves the limit for its author to choose. */
export function newDraft(resource: string, takenNames: readonly string[]): Draft {
  if (!resource) return { name: '', kind: 'rate', ...STARTERS.rate };
  const words = resource.toLowerCase().match(/[a-z0-9]+/g) ?? ['rule'];
  const stem = words.join('-').slice(0, 90);
  let name = stem;
  for (let suffix = 2; takenNames.includes(name); suffix++) name = `${stem}-${suffix}`;
  return {
    name,
    kind: 'rate',
    match: splitHttpResource(resource) ?? { resource },
    ...STARTERS.rate,
  };
}

/** Puts fields in the order of the schema, whatever order they were filled in or stored in. */
export function inFieldOrder<T extends object>(rule: T): T {
  const known = fieldsOf((rule as Draft).kind).filter((field) => field in rule);
  return { ...Object.fromEntries(known.map((field) => [field, undefined])), ...rule };
}
