import { toYaml } from '@spillway/contracts';
import { diffArrays } from 'diff';

export interface DiffLine {
  sign: '+' | '-' | ' ' | '…';
  text: string;
}

const CONTEXT_LINES = 8;
/** Past this many edits the search for the shortest diff would freeze the page. */
const MAX_EDITS = 1_000;

function yamlLines(value: unknown): string[] {
  return value === undefined ? [] : toYaml(value).trimEnd().split('\n');
}

/** Two values as YAML, line against line, with long unchanged runs folded. */
export function diffLines(before: unknown, after: unknown): DiffLine[] {
  const [old, next] = [yamlLines(before), yamlLines(after)];
  const signed = (sign: DiffLine['sign'], lines: string[]): DiffLine[] =>
    lines.map((text) => ({ sign, text }));
  const parts = diffArrays(old, next, { maxEditLength: MAX_EDITS });
  if (!parts) return [...signed('-', old), ...signed('+', next)];
  return parts.flatMap(({ added, removed, value }): DiffLine[] => {
    if (added || removed) return signed(added ? '+' : '-', value);
    const folded = value.length - 2 * CONTEXT_LINES;
    if (folded < 2) return signed(' ', value);
    return [
      ...signed(' ', value.slice(0, CONTEXT_LINES)),
      { sign: '…', text: `${folded} unchanged lines` },
      ...signed(' ', value.slice(-CONTEXT_LINES)),
    ];
  });
}
