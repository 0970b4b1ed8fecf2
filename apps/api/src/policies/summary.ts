import type { PolicyChange } from '@spillway/contracts';

const MAX_NAMED = 3;
const isPlain = (value: unknown): boolean => ['number', 'string', 'boolean'].includes(typeof value);

const NOUNS: Record<string, string> = {
  features: 'feature ',
  presets: 'preset ',
  experiments: 'experiment ',
  schedules: 'schedule ',
};

function describe({ section, change, name: bare, fields }: PolicyChange): string {
  const name = (NOUNS[section] ?? '') + bare;
  if (change !== 'changed') return `${change} ${name}`;
  const edits = fields.map(({ field, before, after }) =>
    isPlain(before) && isPlain(after) ? `${field} ${String(before)} → ${String(after)}` : field,
  );
  return `changed ${name} (${edits.join(', ')})`;
}

/** A save in one line, such as "Changed login (limit 100 → 5), added search". */
export function summarize(changes: PolicyChange[]): string {
  if (changes.length === 0) return 'Saved with no change to any rule';
  const more = changes.length - MAX_NAMED;
  const text = changes.slice(0, MAX_NAMED).map(describe).join(', ');
  return `${text[0]!.toUpperCase()}${text.slice(1)}${more > 0 ? ` and ${more} more` : ''}`;
}
