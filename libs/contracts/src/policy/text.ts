import {
  Composer,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  stringify,
  visit,
  type Document,
} from 'yaml';
import { circularAlias, isTooDeep, shallowTokens, TOO_DEEP } from './nesting';
import type { Policy } from './policy';
import { fieldIssue, PolicyError, type FieldIssue } from './policy-error';
import type { Rule } from './rule';
import { checkPolicySize, validatePolicy, validateRule, type ValidateOptions } from './validate';

const MATCH_FIELDS = new Set<unknown>(['match', 'except', 'only', 'refuse']);

/** Attributes are text: `version: 1.10` and `user: 007` must not become 1.1 and 7. */
function keepMatchValuesAsWritten(document: Document): void {
  visit(document, {
    Scalar(_key, node, ancestors) {
      if (typeof node.value !== 'number' || String(node.value) === node.source) return;
      if (
        ancestors.some((up) => isPair(up) && isScalar(up.key) && MATCH_FIELDS.has(up.key.value))
      ) {
        node.value = node.source;
      }
    },
  });
}

function keepFieldsAsText(document: Document, fields: ReadonlySet<unknown>): void {
  visit(document, {
    Pair(_key, { key, value }) {
      if (!isScalar(key) || !fields.has(key.value)) return;
      if (isScalar(value) && value.value !== null) value.value = value.source;
    },
  });
}

/** The parser's own check for repeated keys takes quadratic time; this one is linear. */
function repeatedKey(document: Document): { name: string; offset: number } | undefined {
  let found: { name: string; offset: number } | undefined;
  visit(document, {
    Map(_key, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) found ??= { name: String(key.value), offset: key.range![0] };
        seen.add(key.value);
      }
    },
  });
  return found;
}

/** Where `path` is written, or else the nearest thing around it that is. */
function offsetOf(document: Document, path: FieldIssue['path']): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const item: unknown = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : isSeq(node) && node.items[Number(step)];
    const mark = isPair(item) ? item.key : item;
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
    node = isPair(item) ? item.value : item;
  }
  return offset;
}

/**
 * Reads YAML or JSON and hands it to `validate`. Every fault, of syntax or from `validate`, comes
 * back as a `PolicyError` whose issues have a line and a column. The values of `textFields`
 * are read as they are written, even when they look like a number.
 */
export function parseText<T>(
  text: string,
  validate: (value: unknown) => T,
  textFields?: ReadonlySet<string>,
): T {
  checkPolicySize(text);
  try {
    // What programs send. Text that JSON writes back unchanged has no repeated key and no oddly
    // written number, so it can skip the YAML parser, which is a hundred times slower.
    const value: unknown = JSON.parse(text);
    if (!isTooDeep(value) && JSON.stringify(value) === text) return validate(value);
  } catch {
    // The other way finds the same fault, and its line.
  }
  const lineCounter = new LineCounter();
  const at = (issue: FieldIssue, offset: number): FieldIssue => {
    const { line, col } = lineCounter.linePos(offset);
    return { ...issue, line, column: col };
  };
  const refuse = (message: string, offset = 0): never => {
    throw new PolicyError([at(fieldIssue([], message), offset)]);
  };
  const tokens = shallowTokens(
    text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'),
    lineCounter,
    refuse,
  );
  const composer = new Composer({ logLevel: 'error', uniqueKeys: false, merge: true });
  const [first, second] = composer.compose(tokens, true, text.length);
  const document = first!;
  const [syntax] = document.errors;
  if (text.includes('\0')) refuse('the text holds NUL bytes; save it as UTF-8');
  if (syntax) refuse(syntax.message, syntax.pos[0]);
  if (second) refuse('a file holds one document only', second.range[0]);
  const circular = circularAlias(document);
  if (circular !== undefined) refuse('an alias is inside its own anchor', circular);
  const repeated = repeatedKey(document);
  if (repeated) refuse(`"${repeated.name}" is given twice`, repeated.offset);
  keepMatchValuesAsWritten(document);
  if (textFields) keepFieldsAsText(document, textFields);
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    refuse((error as Error).message);
  }
  if (isTooDeep(value)) refuse(TOO_DEEP);
  if (value === null) refuse('the document is empty');
  try {
    return validate(value);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    throw new PolicyError(error.issues.map((issue) => at(issue, offsetOf(document, issue.path))));
  }
}

export function parsePolicy(text: string, options?: ValidateOptions): Policy {
  return parseText(text, (value) => validatePolicy(value, options));
}

export function parseRule(text: string, options?: ValidateOptions): Rule {
  return parseText(text, (value) => validateRule(value, options));
}

/** A policy, or a part of one, as YAML that reads back as the same value. */
export function toYaml(value: unknown): string {
  return stringify(value, { aliasDuplicateObjects: false, lineWidth: 0 });
}
