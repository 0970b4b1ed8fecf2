/** `/a{/:b}` (Express 5, Koa) and `/a/:b?` (the others) each stand for two paths. */
function withoutOptionals(pattern: string): string[] {
  const optional = /\{([^{}]*)\}|(\/:\w+)\?/.exec(pattern);
  if (!optional) return [pattern];
  const [whole, group, parameter] = optional;
  return ['', group ?? parameter!].flatMap((text) =>
    withoutOptionals(pattern.replace(whole, () => text)),
  );
}

/** `/:id(^(a|b)$)` gives `/:id`. */
export function withoutExpressions(pattern: string): string {
  if (!pattern.includes('(')) return pattern;
  let kept = '';
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\?./g)) {
    if (token === '(' && (depth > 0 || /:\w+$/.test(kept))) depth++;
    else if (depth === 0) kept += token;
    else if (token === ')') depth--;
  }
  return kept;
}

/** A router's pattern in Spillway's terms, where a parameter is always a whole segment. */
export function templatesOf(pattern: unknown, prefix = ''): string[] {
  if (typeof pattern !== 'string') return [];
  // To Fastify, two colons are one that starts no parameter.
  return withoutOptionals(withoutExpressions(pattern).replaceAll('::', '%3A')).map((path) => {
    const template = path
      .replace(/\/?[^/]*\*.*/, '/*')
      .replace(/[^/]*?(:\w+)[^/]*/g, '$1')
      .replace(/\/+$/, '');
    return prefix + template || '/';
  });
}
