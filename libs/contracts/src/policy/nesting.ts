import { isNode, Lexer, Parser, visit, type CST, type Document, type LineCounter } from 'yaml';

/** Far more than any valid file has, and little enough for every recursive reader. */
const MAX_DEPTH = 100;
export const TOO_DEEP = `it is nested past the limit of ${MAX_DEPTH} levels`;

export function isTooDeep(value: unknown, levels = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}

/**
 * The syntax tree of a text, given up as soon as it is too deep. Catching the stack overflow instead
 * is not safe: V8 ends the process if it comes while a regular expression is being compiled.
 */
export function* shallowTokens(
  text: string,
  lines: LineCounter,
  refuse: (message: string, offset: number) => never,
): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and a scalar.
    if (parser.stack.length > MAX_DEPTH + 2) refuse(TOO_DEEP, parser.offset);
  }
  yield* parser.end();
}

/** Where an alias stands inside the value that it names. */
export function circularAlias(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Alias(_key, { source, range }, ancestors) {
      if (ancestors.some((up) => isNode(up) && up.anchor === source)) offset ??= range![0];
    },
  });
  return offset;
}
