export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

/** To a framework, some thrown values (`undefined`, `'route'`) mean "carry on". */
export function asError(thrown: unknown): object {
  if (typeof thrown === 'object' && thrown !== null) return thrown;
  return new Error(`A Spillway hook threw ${String(thrown)}`);
}
