import { fieldIssue, LIMITS, parseText, PolicyError, validateWith } from '@spillway/contracts';
import { z } from 'zod';
import { inFile, type SourceFile } from '../result';
import { SCHEMAS, THRESHOLDS, type Kind, type Source } from './schemas';

type Fields = Record<string, unknown>;

export type Item = { file: SourceFile; at: PropertyKey[]; app: unknown } & (
  { [K in Kind]: { kind: K; rule: Source<K> } }[Kind] | { kind: 'gateway'; rule: Fields }
);

const listSchema = z
  .array(z.looseObject({}), 'must be a JSON list of rules')
  .max(LIMITS.rules, `its rules are past the limit of ${LIMITS.rules}`);

/** A file does not say what kind it holds, so its fields must; its name settles only a doubt. */
function kindOf(fields: Fields, fileName: string): Item['kind'] {
  const has = (...names: string[]): boolean => names.some((name) => name in fields);
  const named = (pattern: RegExp): boolean => pattern.test(fileName.replace(/.*[\\/]/, ''));
  if (has('resourceMode', 'intervalSec', 'paramItem', 'predicateItems')) return 'gateway';
  if (has('paramIdx', 'paramFlowItemList', 'burstCount', 'durationInSec')) return 'parameter';
  if (has('timeWindow', 'minRequestAmount', 'slowRatioThreshold', 'statIntervalMs'))
    return 'degrade';
  if (has(...Object.keys(THRESHOLDS))) return 'system';
  if (named(/degrade/i) && !has('strategy', 'controlBehavior')) return 'degrade';
  if (has('count', 'grade', 'controlBehavior') || !has('limitApp')) return 'flow';
  // An allow list of "default" would shut everyone out; far more likely, a count is missing.
  const isFlowOrigin = /^\s*(default|other)\s*$/i.test(String(fields.limitApp));
  return (isFlowOrigin || named(/flow/i)) && !named(/authority/i) ? 'flow' : 'authority';
}

/** Exports write null for a field that is not set. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(entries.map(([name, field]) => [name, withoutNulls(field)]));
}

function readItem(file: SourceFile, entry: Fields, index: number): Item {
  // The dashboard wraps parameter and authority rules.
  const wrapped = typeof entry.rule === 'object' && entry.rule !== null;
  const at = wrapped ? [index, 'rule'] : [index];
  const fields = withoutNulls(wrapped ? entry.rule : entry) as Fields;
  const kind = kindOf(fields, file.name);
  try {
    const rule = kind === 'gateway' ? fields : validateWith<Fields>(SCHEMAS[kind], fields);
    return { file, at, app: entry.app, kind, rule } as Item;
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw new PolicyError(
      error.issues.map(({ path, message }) =>
        fieldIssue([...at, ...path], `${message} (in a ${kind} rule)`),
      ),
    );
  }
}

export function readItems(file: SourceFile): Item[] {
  return inFile(file.name, () =>
    parseText(file.text, (value) =>
      validateWith(listSchema, value).map((entry, index) => readItem(file, entry, index)),
    ),
  );
}
